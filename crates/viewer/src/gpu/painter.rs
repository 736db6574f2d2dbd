//! Draws a [`Picture`] inside kiss3d's frame: one instanced call for each batch, and two for all the lines.

use super::pipelines::{Kind, Pipeline};
use crate::camera::Camera;
use crate::picture::{Layer, Picture};
use bytemuck::{Pod, Zeroable};
use carom::Vec3;
use carom::nalgebra::Matrix4;
use carom_geometry::perpendiculars;
use carom_run::look::Surface;
use kiss3d::camera::Camera3d;
use kiss3d::context::Context;
use kiss3d::renderer::Renderer3d;
use kiss3d::resource::RenderContext;
use std::collections::HashMap;
use std::sync::Arc;
use wgpu::{BindingResource, Buffer, BufferUsages, RenderPass};

/// In linear light.
pub const BACKGROUND: [f32; 3] = [0.012, 0.015, 0.022];
const SHADOW_TEXELS: u32 = 1536;
/// How far from the target shadows are drawn, as a multiple of the camera's distance.
const SHADOW_REACH: f64 = 0.75;

/// The shader's `View`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct View {
    matrices: [[[f32; 4]; 4]; 2],
    vectors: [[f32; 4]; 4],
}

impl View {
    fn of(camera: &Camera) -> Self {
        let (to_sun, reach) = (Vec3::new(-0.22, -0.3, 1.0).normalize(), SHADOW_REACH * camera.distance);
        let [u, v] = perpendiculars(to_sun).map(|axis| (axis / reach).push(0.0));
        let depth = (to_sun / (-4.0 * reach)).push(0.5);
        let sun = Matrix4::from_columns(&[u, v, depth, Vec3::zeros().push(1.0)]).transpose();
        let square = 10f64.powf((0.25 * camera.distance).log10().floor());
        let vectors = [
            (camera.eye() - camera.target).push(camera.distance),
            to_sun.push(2.0 * reach / f64::from(SHADOW_TEXELS)),
            Vec3::from(BACKGROUND.map(f64::from)).push(square),
            camera.viewport.size.push(0.0).push(0.0),
        ];
        let matrices = [camera.projection(), sun].map(|matrix| matrix.cast().into());
        Self { matrices, vectors: vectors.map(|vector| vector.cast().into()) }
    }
}

/// A list on the device.
#[derive(Clone)]
struct List {
    buffer: Buffer,
    count: u32,
}

impl List {
    /// `None` if there are no items. Those past the largest buffer that the device allows are left out.
    fn of<T: Pod>(items: &[T], usage: BufferUsages) -> Option<Self> {
        let context = Context::get();
        let items = &items[..items.len().min(context.device.limits().max_buffer_size as usize / size_of::<T>())];
        let buffer = (!items.is_empty()).then(|| context.create_buffer_init(None, bytemuck::cast_slice(items), usage));
        Some(Self { buffer: buffer?, count: items.len() as u32 })
    }
}

struct Call {
    layer: Layer,
    /// Held so that no other surface can take its address while it is on the device.
    surface: Arc<Surface>,
    vertices: List,
    faces: List,
    instances: List,
}

pub struct Painter {
    view: Buffer,
    shadow_map: wgpu::TextureView,
    shadow: Pipeline,
    layers: [(Layer, Pipeline); 3],
    lines: [Pipeline; 2],
    calls: Vec<Call>,
    strokes: [Option<List>; 2],
}

impl Painter {
    /// A window or an offscreen surface, with this many samples in a pixel, must be open.
    pub fn new(samples: u32) -> Self {
        let context = Context::get();
        let view = context.create_buffer_simple(
            None,
            size_of::<View>() as u64,
            BufferUsages::UNIFORM | BufferUsages::COPY_DST,
        );
        let (shadow_map, sampler) = shadow_map(&context);
        let shader = context.create_shader_module(None, include_str!("shader.wgsl"));
        let resources =
            [view.as_entire_binding(), BindingResource::TextureView(&shadow_map), BindingResource::Sampler(&sampler)];
        let pipeline = |kind| Pipeline::new(kind, &shader, &resources, samples);
        let layers = [(Layer::Solid, Kind::Solid), (Layer::Ground, Kind::Ground), (Layer::Glass, Kind::Glass)];
        Self {
            shadow: pipeline(Kind::Shadow),
            layers: layers.map(|(layer, kind)| (layer, pipeline(kind))),
            lines: [Kind::Lines, Kind::LinesOnTop].map(pipeline),
            view,
            shadow_map,
            calls: Vec::new(),
            strokes: [None, None],
        }
    }

    /// Sends the picture to the device and draws its shadows. Surfaces that the last one had are not sent again.
    pub fn load(&mut self, picture: &Picture) {
        let previous: HashMap<_, _> = self.calls.drain(..).map(|call| (Arc::as_ptr(&call.surface), call)).collect();
        self.calls.extend(picture.batches.iter().filter_map(|batch| {
            let surface = batch.surface.clone();
            let (vertices, faces) = match previous.get(&Arc::as_ptr(&surface)) {
                Some(call) => (call.vertices.clone(), call.faces.clone()),
                None => {
                    (List::of(&surface.vertices, BufferUsages::VERTEX)?, List::of(&surface.faces, BufferUsages::INDEX)?)
                }
            };
            let instances = List::of(&batch.instances, BufferUsages::VERTEX)?;
            Some(Call { layer: batch.layer, surface, vertices, faces, instances })
        }));
        self.strokes = picture.strokes.each_ref().map(|strokes| List::of(strokes, BufferUsages::VERTEX));
        Context::get().write_buffer(&self.view, 0, bytemuck::bytes_of(&View::of(&picture.camera)));
        self.draw_shadows();
    }

    fn draw_shadows(&self) {
        let context = Context::get();
        let mut encoder = context.create_command_encoder(None);
        let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
            view: &self.shadow_map,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store }),
            stencil_ops: None,
        });
        let descriptor = wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() };
        self.draw_layer(Layer::Solid, &self.shadow, &mut encoder.begin_render_pass(&descriptor));
        context.submit([encoder.finish()]);
    }

    fn draw_layer(&self, layer: Layer, pipeline: &Pipeline, pass: &mut RenderPass) {
        pipeline.select(pass);
        for call in self.calls.iter().filter(|call| call.layer == layer) {
            pass.set_vertex_buffer(0, call.vertices.buffer.slice(..));
            pass.set_vertex_buffer(1, call.instances.buffer.slice(..));
            pass.set_index_buffer(call.faces.buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..3 * call.faces.count, 0, 0..call.instances.count);
        }
    }
}

impl Renderer3d for Painter {
    fn render(&mut self, _: usize, _: &mut dyn Camera3d, pass: &mut RenderPass<'_>, _: &RenderContext) {
        for (layer, pipeline) in &self.layers {
            self.draw_layer(*layer, pipeline, pass);
        }
        for (pipeline, strokes) in self.lines.iter().zip(&self.strokes) {
            if let Some(strokes) = strokes {
                pipeline.select(pass);
                pass.set_vertex_buffer(0, strokes.buffer.slice(..));
                pass.draw(0..4, 0..strokes.count);
            }
        }
    }
}

fn shadow_map(context: &Context) -> (wgpu::TextureView, wgpu::Sampler) {
    let texture = context.create_texture(&wgpu::TextureDescriptor {
        label: Some("shadow map"),
        size: wgpu::Extent3d { width: SHADOW_TEXELS, height: SHADOW_TEXELS, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Context::depth_format(),
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    let sampler = context.create_sampler(&wgpu::SamplerDescriptor {
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        compare: Some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    });
    (texture.create_view(&Default::default()), sampler)
}
