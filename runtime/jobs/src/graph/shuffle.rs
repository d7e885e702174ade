//! Runs a graph in a random legal order, to expose dependencies that have no edge.

use super::Graph;
use crate::{TaskError, current, scope};

impl<C: ?Sized> Graph<'_, C> {
    /// As [`run`](Self::run), but one node at a time on this thread, in a random order that the
    /// edges allow. The same seed gives the same order.
    ///
    /// If the result depends on the seed, an edge is missing.
    #[track_caller]
    pub fn run_shuffled(&mut self, context: &C, seed: u64) -> Result<(), TaskError> {
        let successors = &self.shape.successors;
        let mut unmet = vec![0_u32; self.nodes.len()];
        successors.targets.iter().for_each(|&next| unmet[next as usize] += 1);
        let mut ready: Vec<_> = (0..unmet.len()).filter(|&node| unmet[node] == 0).collect();
        let (mut random, mut first_error) = (fastrand::Rng::with_seed(seed), None);
        // The scope puts the nodes inside a job, so that they wait by the same rules as in `run`.
        scope(|_| {
            while !ready.is_empty() {
                // Drawn as a `u32`, so that a seed means the same at any pointer width.
                let index = ready.swap_remove(random.u32(..ready.len() as u32) as usize);
                let node = &mut self.nodes[index];
                let (label, job) = (&node.label, node.job.get_mut());
                match current::as_job(label, || TaskError::catch(label, || job(context))) {
                    Err(error) => _ = first_error.get_or_insert(error),
                    Ok(()) => ready.extend(successors.of(index).filter(|&next| {
                        unmet[next] -= 1;
                        unmet[next] == 0
                    })),
                }
            }
        });
        first_error.map_or(Ok(()), Err)
    }
}
