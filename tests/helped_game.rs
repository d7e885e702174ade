//! A game with a loader and a function of its own, which run in helper processes.

use std::{fs, process};

use serde::{Deserialize, Serialize};
use tactus::assets::{Decode, Fault, Source};
use tactus::helpers::{Caller, Function};
use tactus::prelude::*;

/// A mod's name, and the process that decoded it.
#[derive(Default, Serialize, Deserialize)]
struct Mod(String, u32);

impl Decode for Mod {
    async fn decode(source: &Source) -> Result<Self, Fault> {
        match source.text()? {
            "hostile" => process::abort(),
            name => Ok(Self(name.into(), process::id())),
        }
    }

    fn bytes(&self) -> usize {
        self.0.len()
    }
}

const WHO: Function<(), u32> = Function::new("who");

fn game() -> App {
    App::new("modded").asset::<Mod>().function(WHO, |()| process::id()).decode_in_helpers()
}

fn main() -> tactus::Result<()> {
    game().serve_if_helper();
    let folder = tempfile::tempdir().unwrap();
    ["friendly", "hostile"].iter().for_each(|it| fs::write(folder.path().join(it), it).unwrap());

    for in_helpers in [true, false] {
        let mut settings =
            Settings { headless: true, gpu: false, frames: Some(1), ..Settings::default() };
        settings.assets.helpers = Some(in_helpers);
        let check_mods = move |content: &Content| {
            if in_helpers {
                let error = content.load::<Mod>("hostile").wait().unwrap_err().to_string();
                assert!(error.contains("hostile") && error.contains("crashed"), "{error}");
            }
            let friendly = content.load::<Mod>("friendly").wait()?.get();
            assert_eq!((&*friendly.0, friendly.1 != process::id()), ("friendly", in_helpers));
            Ok(())
        };
        let report = game()
            .assets(AssetSettings { root: Some(folder.path().into()), ..Default::default() })
            .load(check_mods)
            .system("ask", |helpers: Res<Caller>| {
                assert_ne!(helpers.call(Tier::Normal, WHO, ()).wait().unwrap(), process::id());
            })
            .run_with(settings)?;
        assert_eq!((report.frames, report.helper_restarts > 0), (1, in_helpers));
    }
    Ok(())
}
