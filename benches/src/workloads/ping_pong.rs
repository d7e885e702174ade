//! Two async tasks that wake each other through runtime-neutral channels, timed per round trip.

use async_channel::bounded;
use futures_lite::future::Boxed;
use serde::{Deserialize, Serialize};

use crate::drivers::Driver;
use crate::timing::Effort;
use crate::trial::Figures;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PingPong {
    pub round_trips: u32,
}

impl PingPong {
    /// `run` spawns both futures as tasks, waits, and returns their results.
    pub fn measure(
        self,
        driver: &mut impl Driver,
        effort: Effort,
        run: impl Fn([Boxed<u32>; 2]) -> [u32; 2],
    ) -> Figures {
        let nanos = driver.time_frames(effort, |_| {
            assert_eq!(run(self.players()), [self.round_trips; 2], "messages received");
        });
        Figures::of(nanos / f64::from(self.round_trips))
    }

    /// Each returns how many messages it received.
    fn players(self) -> [Boxed<u32>; 2] {
        let ((ping, pings), (pong, pongs)) = (bounded(1), bounded(1));
        let server = async move {
            let mut received = 0;
            while received < self.round_trips && ping.send(()).await.is_ok() {
                let Ok(()) = pongs.recv().await else { break };
                received += 1;
            }
            received
        };
        let returner = async move {
            let mut received = 0;
            while pings.recv().await.is_ok() && pong.send(()).await.is_ok() {
                received += 1;
            }
            received
        };
        [Box::pin(server), Box::pin(returner)]
    }
}
