//! Values that any thread may let go of, and that only the GPU thread destroys.

use std::ops::Deref;

use crate::Gpu;

/// Sends its value to the GPU thread when it is dropped. From [`Gpu::guard`].
///
/// Destroying a resource takes GL's context lock, which that thread holds while it waits for the
/// display. So a frame worker must never drop the last reference to one.
pub struct OnGpu<T: Send + 'static> {
    /// `None` only while it is being dropped.
    value: Option<T>,
    gpu: Gpu,
}

impl Gpu {
    /// Makes sure that `value` is dropped on the GPU thread, for as long as that runs.
    pub fn guard<T: Send + 'static>(&self, value: T) -> OnGpu<T> {
        OnGpu { value: Some(value), gpu: self.clone() }
    }
}

impl<T: Send + 'static> Deref for OnGpu<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.value.as_ref().expect("it has not been dropped")
    }
}

impl<T: Send + 'static> Drop for OnGpu<T> {
    fn drop(&mut self) {
        let value = self.value.take();
        if let Ok(link) = self.gpu.link() {
            link.port.post("free", |_| drop(value));
        }
    }
}
