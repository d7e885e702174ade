//! A game's own buffers, textures and kernels.

use tactus_gpu::{Binding, Gpu, GpuError, Picture};

use crate::support::*;

const ADD_RED: &str = "
    @group(0) @binding(0) var<storage, read_write> sums: array<u32>;
    @group(0) @binding(1) var picture: texture_2d<f32>;
    @compute @workgroup_size(1)
    fn add(@builtin(global_invocation_id) at: vec3u) {
        sums[at.x] += u32(round(textureLoad(picture, at.xy, 0).r * 100.0));
    }";

fn noise(length: usize) -> Vec<u8> {
    (0..length as u32).map(|i| (i.wrapping_mul(0x9e37_79b9) >> 24) as u8).collect()
}

#[test]
fn what_goes_up_in_pieces_comes_back_the_same() {
    with_gpu(NEVER_PACED, |gpu| {
        for length in [4, 12, BUDGET, 3 * BUDGET + 4] {
            let buffer = gpu.upload_buffer(noise(length)).wait().unwrap();
            assert!(gpu.read_buffer(&buffer).wait().unwrap() == noise(length), "{length}");
        }
        for (width, height) in [(1, 1), (64, 700), (333, 257)] {
            let picture = Picture { width, height, rgba: noise((width * height * 4) as usize) };
            let texture = gpu.upload_texture(picture.clone()).wait().unwrap();
            assert_eq!(gpu.read_texture(&texture).wait().unwrap(), picture);
        }
    });
}

#[test]
fn dispatches_and_reads_keep_the_order_of_the_calls() {
    with_gpu(NEVER_PACED, |gpu| {
        let kernel = gpu.compile(ADD_RED).wait().unwrap();
        let sums = gpu.upload_buffer(vec![1, 0, 0, 0, 2, 0, 0, 0]).wait().unwrap();
        let picture = Picture { width: 2, height: 1, rgba: vec![255, 0, 0, 0, 188, 0, 0, 0] };
        let picture = gpu.upload_texture(picture).wait().unwrap();
        let rounds = [(); 2].map(|()| {
            let bindings = [Binding::from(&sums), Binding::from(&picture)];
            (gpu.dispatch(&kernel, bindings, [2, 1, 1]), gpu.read_buffer(&sums))
        });
        let read = rounds.map(|(dispatched, read)| dispatched.wait().and(read.wait()).unwrap());
        assert_eq!(read, [[101, 0, 0, 0, 52, 0, 0, 0], [201, 0, 0, 0, 102, 0, 0, 0]]);
    });
}

#[test]
fn bad_input_is_named_and_harms_nothing_else() {
    with_gpu(NEVER_PACED, |gpu| {
        let refused = |error: GpuError, word| {
            assert!(matches!(&error, GpuError::Refused(why) if why.contains(word)), "{error}");
        };
        let bystander = gpu.upload_buffer(noise(40 * BUDGET));
        refused(gpu.compile("fn main( { oops").wait().unwrap_err(), "oops");
        refused(gpu.compile("fn helper() {}").wait().unwrap_err(), "entry point");
        refused(gpu.upload_buffer(vec![0; 5]).wait().unwrap_err(), "5 bytes");
        refused(gpu.upload_buffer(Vec::new()).wait().unwrap_err(), "0 bytes");
        let picture = |width, bytes| Picture { width, height: 1, rgba: vec![0; bytes] };
        refused(gpu.upload_texture(picture(2, 4)).wait().unwrap_err(), "2x1");
        let too_wide = gpu.upload_texture(picture(1 << 20, 4 << 20)).wait();
        assert!(matches!(too_wide, Err(GpuError::TooLarge { .. })));

        let (kernel, buffer) = (gpu.compile(ADD_RED).wait().unwrap(), bystander.wait().unwrap());
        refused(gpu.dispatch(&kernel, [&buffer], [1; 3]).wait().unwrap_err(), "bind");
        let texture = gpu.upload_texture(picture(1, 4)).wait().unwrap();
        let bindings = [Binding::from(&buffer), Binding::from(&texture)];
        refused(gpu.dispatch(&kernel, bindings, [u32::MAX; 3]).wait().unwrap_err(), "dispatch");
        assert!(gpu.read_buffer(&buffer).wait().unwrap() == noise(40 * BUDGET));
    });
}

#[test]
fn a_build_runs_on_the_gpu_thread_only_where_gl_demands_it() {
    with_gpu(NEVER_PACED, |gpu| {
        let gpu_thread = gpu.call("who", |_| Ok(std::thread::current().id())).wait().unwrap();
        let builder = gpu.build("who", |_| Ok(std::thread::current().id())).wait().unwrap();
        assert_eq!(builder == gpu_thread, gpu.adapter().wait().unwrap().backend == "gl");
    });
}

#[test]
fn no_background_thread_gets_the_device() {
    with_gpu(NEVER_PACED, |gpu| {
        // Unlike `wait`, this leaves the work to the threads that would run it in a game.
        let build = gpu.build("who", |_| Ok(tactus_platform::is_background_thread()));
        assert!(!tactus_jobs::block_on(build).unwrap());
    });
}

#[test]
fn with_the_gpu_switched_off_every_handle_says_so() {
    let gpu = Gpu::NONE;
    let errors =
        [gpu.adapter().wait().err(), gpu.compile("").wait().err(), gpu.read_frame().wait().err()];
    assert!(errors.iter().all(|error| matches!(error, Some(GpuError::Unavailable(_)))));
}
