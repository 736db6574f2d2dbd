//! `carom render`: a PNG or a GIF, made with no display.

use crate::camera::{Camera, Pixel, Viewport};
use crate::gpu::Screen;
use crate::movie::Movie;
use crate::options::{Options, not_negative, positive, warn};
use crate::picture::Picture;
use crate::show::Show;
use carom_io::{Error, OutputFile, Result, Watch};
use clap::Args;
use std::io;
use std::path::PathBuf;

/// A GIF counts time in hundredths of a second, and browsers slow down any frame shorter than two.
const MOST_FPS: i64 = 50;
const MOST_FRAMES: f64 = 10_000.0;
/// How long a GIF rests on its last frame, in hundredths of a second.
const LAST_DELAY: u16 = 100;
/// How many frames, spread through a GIF, its palette and its camera are fitted to.
const PROBES: usize = 4;

/// The arguments of `carom render`.
#[derive(Args, Debug)]
pub struct Render {
    /// The .png or .gif file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Where a GIF ends, in seconds [default: the end of the run]
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    until: Option<f64>,
    /// A GIF's frames in each second of playing
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u16).range(1..=MOST_FPS))]
    fps: u16,
    /// The instant of a PNG, or where a GIF starts [default: 0, but the touch for a PNG of meshes or of a path]
    #[arg(long, value_name = "SECONDS", value_parser = not_negative, allow_negative_numbers = true)]
    time: Option<f64>,
    #[command(flatten)]
    options: Options,
}

impl Render {
    /// Writes the file, which appears only once it is whole. Progress is in percent.
    pub fn run(&self, watch: &Watch) -> Result<()> {
        let moving = match self.output.extension().map(|it| it.to_ascii_lowercase()) {
            Some(extension) if extension == "gif" => true,
            Some(extension) if extension == "png" => false,
            _ => return Err(Error::input("its name must end in .png or .gif").in_file(&self.output)),
        };
        if self.until.is_some() && !moving {
            return Err(Error::input("--until is for a GIF; a PNG shows the instant --time"));
        }
        let (show, inputs) = self.options.open()?;
        OutputFile::check_distinct([self.output.as_path()], &inputs)?;
        let mut output = OutputFile::create(&self.output)?;
        let size = self.options.size.unwrap_or(if moving { [480, 320] } else { [960, 640] });
        let mut studio = Studio::new(show, &self.options, size, watch)?;
        if moving { self.film(&mut studio, &mut output) } else { self.photograph(&mut studio, &mut output) }?;
        output.commit()
    }

    fn photograph(&self, studio: &mut Studio, output: &mut OutputFile) -> Result<()> {
        let time = self.time.unwrap_or(if self.options.ends_at_touch() { studio.show.end() } else { 0.0 });
        studio.simulate(time, 100.0)?;
        // A path begins where its body did.
        studio.frame(&[if self.options.overlays.paths { 0.0 } else { time }, time])?;
        if studio.show.time() < time {
            warn(&format!("the run ends at {} s, so that is the instant shown", studio.show.time()));
        }
        let [width, height] = studio.size.map(u32::from);
        let (pixels, mut bytes) = (studio.pixels_at(time)?, Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels)).map_err(io::Error::from)?;
        output.put(&bytes)
    }

    fn film(&self, studio: &mut Studio, output: &mut OutputFile) -> Result<()> {
        let until = self.until.unwrap_or(f64::INFINITY).min(studio.show.end());
        studio.simulate(until, 50.0)?;
        let times = self.frame_times(studio.show.time())?;
        let probes: Vec<f64> = (0..PROBES).map(|probe| times[probe * (times.len() - 1) / (PROBES - 1)]).collect();
        studio.frame(&probes)?;
        let samples = probes.iter().map(|&time| studio.pixels_at(time)).collect::<Result<Vec<_>>>()?.concat();

        let unwritten = |error| Error::from(io::Error::other(error)).in_file(&self.output);
        let mut movie = Movie::new(output, studio.size, &samples).map_err(unwritten)?;
        let hundredths = |frame: usize| frame * 100 / usize::from(self.fps);
        for (frame, &time) in times.iter().enumerate() {
            let delay = (hundredths(frame + 1) - hundredths(frame)) as u16;
            let delay = if frame + 1 == times.len() { LAST_DELAY } else { delay };
            movie.add(&studio.pixels_at(time)?, delay).map_err(unwritten)?;
            studio.watch.reach((50 + 50 * frame / times.len()) as u64);
        }
        movie.finish().map(drop).map_err(unwritten)
    }

    fn frame_times(&self, until: f64) -> Result<Vec<f64>> {
        let from = self.time.unwrap_or(0.0);
        if from >= until {
            return Err(Error::input(format!("--time: the GIF would start at {from} s and end at {until} s")));
        }
        let interval = self.options.speed_for(until - from) / f64::from(self.fps);
        let frames = ((until - from) / interval - 1e-9).ceil();
        if frames > MOST_FRAMES {
            let advice = "raise --speed, or lower --until or --fps";
            return Err(Error::input(format!("that is {frames} frames, and the most is {MOST_FRAMES}: {advice}")));
        }
        Ok((0..frames as u32).map(|frame| from + f64::from(frame) * interval).chain([until]).collect())
    }
}

/// A show with a camera on it.
struct Studio<'a> {
    show: Box<dyn Show>,
    options: &'a Options,
    watch: &'a Watch,
    size: [u16; 2],
    camera: Camera,
    screen: Screen,
}

impl<'a> Studio<'a> {
    fn new(show: Box<dyn Show>, options: &'a Options, size: [u16; 2], watch: &'a Watch) -> Result<Self> {
        let camera = options.camera(&*show, Viewport::whole(Pixel::from(size.map(f64::from))));
        Ok(Self { show, options, watch, size, camera, screen: Screen::offscreen(size.map(u32::from))? })
    }

    /// Goes to `time`, which is the first `percent` of the work.
    fn simulate(&mut self, time: f64, percent: f64) -> Result<()> {
        let watch = self.watch;
        watch.begin(100);
        self.seek(time, |share| watch.reach((percent * share) as u64))
    }

    fn seek(&mut self, time: f64, report: impl Fn(f64)) -> Result<()> {
        while self.show.time() != time.min(self.show.end()) {
            self.watch.check()?;
            self.show.approach(time.min(self.show.end()))?;
            report(self.show.time() / time.min(self.show.end()));
        }
        Ok(())
    }

    /// Points the camera at what there is to see at these times.
    fn frame(&mut self, times: &[f64]) -> Result<()> {
        let mut sights = Vec::new();
        for &time in times {
            self.seek(time, drop)?;
            sights.extend(self.show.sights());
        }
        self.options.frame(&mut self.camera, &sights);
        Ok(())
    }

    fn pixels_at(&mut self, time: f64) -> Result<Vec<u8>> {
        self.seek(time, drop)?;
        let mut picture = Picture::new(self.camera);
        self.show.draw(&mut picture, &self.options.overlays);
        self.screen.draw(&picture)?;
        self.screen.pixels()
    }
}
