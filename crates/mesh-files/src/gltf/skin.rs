//! Meshes that hang from joints. Each vertex goes where the joints that it is weighted to take it, and the transform
//! of the mesh's own node plays no part.

use super::buffers::{Buffers, check};
use carom_io::{Error, Result, memory, refuse};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Semantic;
use gltf::{Primitive, Skin};
use nalgebra::Matrix4;

/// For each joint of a skin, what takes a vertex from the pose that it was bound in to the scene's.
pub(super) fn joints(skin: &Skin, nodes: &[Option<Matrix4<f64>>], buffers: &Buffers) -> Result<Vec<Matrix4<f64>>> {
    let mut unbinding = vec![Matrix4::identity(); skin.joints().count()];
    if let Some(accessor) = skin.inverse_bind_matrices() {
        check(&accessor, Dimensions::Mat4, &[DataType::F32])?;
        let matrices = skin.reader(|buffer| buffers.get(&buffer)).read_inverse_bind_matrices();
        let matrices = matrices.ok_or_else(|| buffers.fault())?.take(unbinding.len());
        unbinding = matrices.map(|columns| Matrix4::from(columns).cast()).collect();
    }
    let placed = |(joint, unbinding): (gltf::Node, _)| match nodes[joint.index()] {
        Some(placement) => Ok(placement * unbinding),
        None => refuse!("the joint in node {} is not in the scene", joint.index()),
    };
    skin.joints().zip(unbinding).map(placed).collect()
}

/// The placement of each of a primitive's `count` vertices: the weighted mean of its joints'.
pub(super) fn blend(
    primitive: &Primitive,
    count: usize,
    joints: &[Matrix4<f64>],
    buffers: &Buffers,
) -> Result<Vec<Matrix4<f64>>> {
    memory::check(count, size_of::<Matrix4<f64>>(), "to pose its skin")?;
    let (mut sums, reader) = (vec![Matrix4::zeros(); count], primitive.reader(|buffer| buffers.get(&buffer)));
    for set in 0.. {
        let accessors = primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set)));
        let Some((numbers, weights)) = accessors else { break };
        check(&numbers, Dimensions::Vec4, &[DataType::U8, DataType::U16])?;
        check(&weights, Dimensions::Vec4, &[DataType::U8, DataType::U16, DataType::F32])?;
        let (numbers, weights) =
            reader.read_joints(set).zip(reader.read_weights(set)).ok_or_else(|| buffers.fault())?;
        for (sum, (numbers, weights)) in sums.iter_mut().zip(numbers.into_u16().zip(weights.into_f32())) {
            for (number, weight) in numbers.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                let Some(joint) = joints.get(usize::from(number)) else { refuse!("its skin has no joint {number}") };
                *sum += joint * f64::from(weight);
            }
        }
    }
    // The last entry of each joint's matrix is 1, so that of the sum is the sum of the weights, which are rounded.
    let mean = |sum: Matrix4<f64>| (sum[(3, 3)] > 0.0).then(|| sum / sum[(3, 3)]);
    sums.into_iter().map(mean).collect::<Option<_>>().ok_or_else(|| Error::input("a vertex is weighted to no joint"))
}
