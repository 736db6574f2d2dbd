//! The graphics device, in a window or offscreen.

mod painter;
mod pipelines;

use crate::picture::Picture;
use carom_scene::{Error, Result};
use kiss3d::color::Color;
use kiss3d::pollster::block_on;
use kiss3d::post_processing::Tonemap;
use kiss3d::resource::MaterialManager2d;
use kiss3d::window::{CanvasSetup, NumSamples, Window};
use painter::{BACKGROUND, Painter};
use std::panic::{self, UnwindSafe};

/// Somewhere to draw pictures.
pub struct Screen {
    // Dropped before the window, which takes the device with it.
    painter: Painter,
    pub window: Window,
}

impl Screen {
    pub fn on_display(title: &str, [width, height]: [u32; 2]) -> Result<Self> {
        // Smoothing edges about halves the frame rate of a device that is really the processor.
        let in_software = adapter()?.get_info().device_type == wgpu::DeviceType::Cpu;
        let setup = setup(if in_software { NumSamples::One } else { NumSamples::Four });
        Self::open(|| block_on(Window::new_with_setup(title, width, height, setup))).map_err(no_display)
    }

    pub fn offscreen([width, height]: [u32; 2]) -> Result<Self> {
        let largest = adapter()?.limits().max_texture_dimension_2d;
        if width.max(height) > largest {
            return Err(Error::input(format!("--size: this graphics adapter draws at most {largest} pixels each way")));
        }
        Self::open(|| block_on(Window::new_headless_with_setup(width, height, setup(NumSamples::Four))))
            .map_err(no_adapter)
    }

    /// kiss3d and winit report a missing display or library only by panicking, so this turns a panic into its message.
    fn open(window: impl FnOnce() -> Window + UnwindSafe) -> Result<Self, String> {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(|_| ()));
        let opened = panic::catch_unwind(window);
        panic::set_hook(hook);
        let mut window = opened.map_err(|cause| match cause.downcast::<String>() {
            Ok(message) => gist(&message),
            Err(cause) => gist(cause.downcast_ref::<&str>().unwrap_or(&"the cause is unknown")),
        })?;
        // kiss3d panics on closing a window that has never drawn, unless this has been made.
        MaterialManager2d::get_global_manager(|_| ());
        let [red, green, blue] = BACKGROUND;
        window.set_background_color(Color::new(red, green, blue, 1.0));
        window.set_tonemap(Tonemap::None);
        // The painter draws its own shadows.
        window.set_shadows_enabled(false);
        Ok(Self { painter: Painter::new(window.samples()), window })
    }

    /// Returns false once the window has been closed.
    pub fn draw(&mut self, picture: &Picture) -> bool {
        self.painter.load(picture);
        block_on(self.window.render(None, None, None, None, Some(&mut self.painter), None))
    }

    /// The last picture drawn, as rows of RGB from the top.
    pub fn pixels(&self) -> Vec<u8> {
        self.window.snap_image().into_raw()
    }
}

fn setup(samples: NumSamples) -> CanvasSetup {
    CanvasSetup { samples, ..Default::default() }
}

fn adapter() -> Result<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    block_on(instance.request_adapter(&Default::default())).map_err(|_| no_adapter("none was found".into()))
}

fn no_adapter(cause: String) -> Error {
    Error::failure(format!(
        "no graphics adapter: {cause}.\nInstall a Vulkan, Metal or Direct3D 12 driver. Mesa's needs no graphics card; \
         on Debian or Ubuntu:\n    apt install mesa-vulkan-drivers libvulkan1"
    ))
}

fn no_display(cause: String) -> Error {
    Error::failure(format!(
        "can't open a window: {cause}.\n`carom render` needs no display. For a window on Debian or Ubuntu:\n    \
         apt install libxkbcommon-x11-0 libxcursor1 libxi6\nand where there is no screen, install xvfb and xauth, and \
         start the command with xvfb-run."
    ))
}

/// A panic's message without the debug form of its error, which names source files, but with any words quoted last.
fn gist(message: &str) -> String {
    match message.split_once(": Os(") {
        Some((summary, error)) => error.rsplit('"').nth(1).filter(|words| words.contains(' ')).unwrap_or(summary),
        None => message,
    }
    .trim_end_matches('.')
    .to_owned()
}
