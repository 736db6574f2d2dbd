//! The graphics device, in a window or offscreen.

mod painter;
mod pipelines;

use crate::camera::{Camera, Pixel, Viewport};
use crate::picture::Picture;
use carom_io::{Error, Result};
use carom_run::look;
use kiss3d::color::Color;
use kiss3d::context::Context;
use kiss3d::pollster::block_on;
use kiss3d::post_processing::Tonemap;
use kiss3d::resource::MaterialManager2d;
use kiss3d::window::{CanvasSetup, NumSamples, Window};
use painter::{BACKGROUND, Painter};
use std::panic::{self, UnwindSafe};
use std::sync::{Arc, OnceLock};

const DRIVERS: &str = "Install a Vulkan, Metal or Direct3D 12 driver. Mesa's needs no graphics card; on Debian or \
                       Ubuntu:\n    apt install mesa-vulkan-drivers libvulkan1";

/// The first error that the device has reported.
type Fault = Arc<OnceLock<String>>;

/// Somewhere to draw pictures.
pub struct Screen {
    // Dropped before the window, which takes the device with it.
    painter: Painter,
    pub window: Window,
    fault: Fault,
}

impl Screen {
    pub fn on_display(title: &str, [width, height]: [u32; 2]) -> Result<Self> {
        // Smoothing edges about halves the frame rate of a device that is really the processor.
        let device = adapter()?.get_info();
        let setup = setup(can_smooth(&device) && device.device_type != wgpu::DeviceType::Cpu);
        Self::open(|| block_on(Window::new_with_setup(title, width, height, setup))).map_err(no_display)
    }

    pub fn offscreen([width, height]: [u32; 2]) -> Result<Self> {
        let adapter = adapter()?;
        let (largest, setup) = (adapter.limits().max_texture_dimension_2d, setup(can_smooth(&adapter.get_info())));
        // kiss3d makes an adapter of its own.
        drop(adapter);
        if width.max(height) > largest {
            return Err(Error::input(format!("--size: this graphics adapter draws at most {largest} pixels each way")));
        }
        let mut screen =
            Self::open(|| block_on(Window::new_headless_with_setup(width, height, setup))).map_err(no_adapter)?;
        screen.check_test_card([width, height])?;
        Ok(screen)
    }

    /// Draws a known picture and reads it back, since a driver can fail without a word: wgpu doesn't ask OpenGL for
    /// its errors.
    fn check_test_card(&mut self, [width, height]: [u32; 2]) -> Result<()> {
        const MAGENTA: [u8; 3] = [255, 0, 255];
        let camera = Camera::new([0.0, 0.0], Viewport::whole(Pixel::new(width.into(), height.into())));
        let ([right, up, _], mut card) = (camera.axes(), Picture::new(camera));
        card.glowing_triangle([-right - up, right - up, up], look::Color(MAGENTA));
        self.draw(&card)?;
        let middle = (height / 2) as usize * width as usize + (width / 2) as usize;
        let seen = self.pixels()?.as_chunks::<3>().0[middle];
        // Half the range allows for any rounding, and still tells the card from black and from the background.
        if seen.iter().zip(MAGENTA).any(|(seen, drawn)| seen.abs_diff(drawn) > 127) {
            return Err(failed("it didn't draw a test picture"));
        }
        Ok(())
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
        let fault = watch_for_faults(&Context::get().device);
        Ok(Self { painter: Painter::new(window.samples()), window, fault })
    }

    /// Returns false once the window has been closed.
    pub fn draw(&mut self, picture: &Picture) -> Result<bool> {
        self.check()?;
        self.painter.load(picture);
        let is_open = block_on(self.window.render(None, None, None, None, Some(&mut self.painter), None));
        self.check().map(|()| is_open)
    }

    /// The last picture drawn, as rows of RGB from the top.
    pub fn pixels(&self) -> Result<Vec<u8>> {
        let pixels = self.window.snap_image().into_raw();
        self.check().map(|()| pixels)
    }

    fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |cause| Err(failed(cause)))
    }
}

/// Left alone, wgpu panics at an error, and says nothing of a lost device.
fn watch_for_faults(device: &wgpu::Device) -> Fault {
    let fault = Fault::default();
    let (on_error, on_loss) = (fault.clone(), fault.clone());
    device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
    device.set_device_lost_callback(move |_, cause| _ = on_loss.set(format!("the device was lost: {cause}")));
    fault
}

/// kiss3d's multisampled targets can also be read by shaders. wgpu can't make such a texture with OpenGL, and then
/// draws nothing.
fn can_smooth(device: &wgpu::AdapterInfo) -> bool {
    device.backend != wgpu::Backend::Gl
}

fn setup(smooth_edges: bool) -> CanvasSetup {
    CanvasSetup { samples: if smooth_edges { NumSamples::Four } else { NumSamples::One }, ..Default::default() }
}

fn adapter() -> Result<wgpu::Adapter> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    block_on(instance.request_adapter(&Default::default())).map_err(|_| no_adapter("none was found".into()))
}

fn no_adapter(cause: String) -> Error {
    Error::failure(format!("no graphics adapter: {cause}.\n{DRIVERS}"))
}

fn failed(cause: &str) -> Error {
    Error::failure(format!("the graphics driver failed: {}.\n{DRIVERS}", cause.trim_end()))
}

fn no_display(cause: String) -> Error {
    Error::failure(format!(
        "can't open a window: {cause}.\n`carom render` needs no display. For a window on Debian or Ubuntu:\n    \
         apt install mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6\nand where there is no \
         screen, install xvfb and xauth, and start the command with xvfb-run."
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
