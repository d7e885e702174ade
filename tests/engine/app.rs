use tactus::prelude::*;

use crate::unpaced;

#[test]
fn autoplay_input_reaches_the_same_step_and_lasts_for_that_step() {
    let app = App::new("test")
        .system("quit", |input: Res<Input>, time: Res<Time>, mut window: ResMut<Window>| {
            assert_eq!(input.pressed(Key::Space), time.tick() == 2);
            if input.pressed(Key::Escape) {
                window.close();
            }
        })
        .autoplay(|mut input: ResMut<Input>, time: Res<Time>| match time.tick() {
            2 => input.press(Key::Space),
            4 => input.press(Key::Escape),
            _ => {}
        });
    assert_eq!(app.run_with(unpaced(100)).unwrap().frames, 5);
}

#[test]
fn a_background_result_arrives_while_frames_go_on() {
    let app = App::new("test").resource(None::<Handle<u64>>).system(
        "think",
        |jobs: Res<Spawner>,
         mut thought: ResMut<Option<Handle<u64>>>,
         mut window: ResMut<Window>| {
            let handle = thought
                .take()
                .unwrap_or_else(|| jobs.run(Tier::Background, "sum", || (1..=100).sum()));
            match handle.try_take() {
                Ok(sum) => (assert_eq!(sum.unwrap(), 5050), window.close()).1,
                Err(pending) => *thought = Some(pending),
            }
        },
    );
    let report = app.run_with(Settings { frame_rate: None, ..unpaced(3600) }).unwrap();
    assert!(report.frames < 3600);
}

#[test]
fn a_panicking_system_is_an_error_and_the_report_is_still_saved() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.json");
    let app = App::new("test").system("fragile", |time: Res<Time>| {
        if time.tick() == 7 {
            std::panic::resume_unwind(Box::new("snap"));
        }
    });
    let error =
        app.run_with(Settings { report: Some(report.clone()), ..unpaced(100) }).unwrap_err();
    let message = error.to_string();
    assert!(
        message.contains("`fragile`") && message.contains("app.rs") && message.ends_with("snap")
    );
    assert!(std::fs::read_to_string(report).unwrap().contains("\"frames\": 7,"));
}

#[test]
fn mistakes_in_set_up_are_errors_that_name_them() {
    struct Forgotten;
    let error = |app: App| app.run_with(unpaced(1)).unwrap_err().to_string();
    assert!(error(App::new("test").draw("show", |_: Res<Forgotten>| ())).contains("Forgotten"));
    assert!(
        error(App::new("test").load(|content| Ok(content.load_model("gone.glb").wait()?)))
            .contains("gone.glb")
    );
    let panics =
        |_: &Content| -> tactus::Result<()> { std::panic::resume_unwind(Box::new("snap")) };
    assert!(error(App::new("test").load(panics)).ends_with("snap"));
}

#[test]
fn a_step_system_may_neither_draw_nor_invent_input() {
    let error = |app: App| app.run_with(unpaced(1)).unwrap_err().to_string();
    assert!(
        error(App::new("test").system("paint", |_: ResMut<Scene>| ()))
            .contains("only draw systems")
    );
    assert!(
        error(App::new("test").system("ghost", |_: ResMut<Input>| ())).contains("only an autoplay")
    );
}

#[test]
fn a_shuffled_run_exposes_a_hidden_dependence_on_order() {
    /// Shared through a lock, so that the graph does not know that systems write it.
    #[derive(Default, serde::Serialize)]
    struct Shared(std::sync::Mutex<u32>);
    let hash = |shuffle, multiplier| {
        let change = |times: u32| {
            move |shared: Res<Shared>| {
                let mut number = shared.0.lock().unwrap();
                *number = number.wrapping_mul(times).wrapping_add(1);
            }
        };
        let app = App::new("test")
            .state(Shared::default())
            .system("a", change(1))
            .system("b", change(multiplier));
        app.run_with(Settings { shuffle: Some(shuffle), ..unpaced(20) }).unwrap().state_hash
    };
    assert_eq!(hash(1, 3), hash(1, 3));
    assert_ne!(hash(1, 3), hash(2, 3));
    assert_eq!(hash(1, 1), hash(2, 1));
}
