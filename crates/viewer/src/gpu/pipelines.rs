//! The passes that draw a picture, as the graphics device wants them described.

use crate::picture::{Instance, Stroke};
use kiss3d::context::Context;
use wgpu::{BindingResource, CompareFunction, VertexBufferLayout, VertexStepMode, vertex_attr_array};

const SURFACES: [Option<VertexBufferLayout>; 2] = [
    Some(VertexBufferLayout {
        array_stride: size_of::<[[f32; 3]; 2]>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    }),
    Some(VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![
            2 => Float32x3, 3 => Float32x3, 4 => Float32x3, 5 => Float32x3, 6 => Unorm8x4, 7 => Uint32
        ],
    }),
];

const LINES: [Option<VertexBufferLayout>; 1] = [Some(VertexBufferLayout {
    array_stride: size_of::<Stroke>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32],
})];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Shadow,
    Ground,
    Solid,
    Glass,
    Lines,
    LinesOnTop,
}

pub struct Pipeline {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

impl Pipeline {
    /// `resources` are the shader's three bindings, in order.
    pub fn new(kind: Kind, shader: &wgpu::ShaderModule, resources: &[BindingResource; 3], samples: u32) -> Self {
        let (vertex, fragment, buffers, used) = match kind {
            Kind::Shadow => ("shadow_vertex", None, &SURFACES[..], 1),
            Kind::Ground | Kind::Solid | Kind::Glass => ("surface_vertex", Some("surface_fragment"), &SURFACES[..], 3),
            Kind::Lines | Kind::LinesOnTop => ("line_vertex", Some("line_fragment"), &LINES[..], 1),
        };
        let opaque = matches!(kind, Kind::Shadow | Kind::Ground | Kind::Solid);
        let targets = [Some(wgpu::ColorTargetState {
            format: Context::render_format(),
            blend: (!opaque).then_some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::COLOR,
        })];
        let context = Context::get();
        let pipeline = context.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: None,
            vertex: wgpu::VertexState {
                module: shader,
                entry_point: Some(vertex),
                buffers,
                compilation_options: Default::default(),
            },
            fragment: fragment.map(|name| wgpu::FragmentState {
                module: shader,
                entry_point: Some(name),
                targets: &targets,
                compilation_options: Default::default(),
            }),
            primitive: kind.primitive(),
            depth_stencil: Some(kind.depth(opaque)),
            multisample: wgpu::MultisampleState { count: fragment.map_or(1, |_| samples), ..Default::default() },
            multiview_mask: None,
            cache: None,
        });
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..used).zip(resources.clone()).map(entry).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings = context.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Self { pipeline, bindings }
    }

    pub fn select(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
    }
}

impl Kind {
    fn primitive(self) -> wgpu::PrimitiveState {
        let topology = match self {
            Self::Lines | Self::LinesOnTop => wgpu::PrimitiveTopology::TriangleStrip,
            _ => wgpu::PrimitiveTopology::TriangleList,
        };
        // A plane is not drawn from behind, so the camera sees into a room that is made of planes.
        let cull_mode = (self == Self::Ground).then_some(wgpu::Face::Back);
        wgpu::PrimitiveState { topology, cull_mode, ..Default::default() }
    }

    fn depth(self, opaque: bool) -> wgpu::DepthStencilState {
        let slope_scale = if self == Self::Shadow { 1.5 } else { 0.0 };
        wgpu::DepthStencilState {
            format: Context::depth_format(),
            depth_write_enabled: Some(opaque),
            depth_compare: Some(if self == Self::LinesOnTop { CompareFunction::Always } else { CompareFunction::Less }),
            stencil: Default::default(),
            bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
        }
    }
}
