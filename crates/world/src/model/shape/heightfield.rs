//! Ground that is given as a grid of heights.

use crate::error::{bounded, positive, require};
use crate::{Error, TriMesh, Vec3};

/// The surface through the heights. Each cell is split along the diagonal that differs less in height, which keeps ridges
/// and valleys from being cut into teeth, and makes mirrored ground the mirror of the surface.
pub(super) fn surface(columns: usize, heights: &[f64], size: [f64; 2]) -> Result<TriMesh, Error> {
    let [width, depth] = [positive("size", size[0])?, positive("size", size[1])?];
    require(columns >= 2, "the number of heights in a row", "at least 2", columns as f64)?;
    let (rows, is_whole) = (heights.len() / columns, heights.len().is_multiple_of(columns));
    require(rows >= 2 && is_whole, "the number of heights", "that of 2 or more whole rows", heights.len() as f64)?;
    require(heights.len() <= u32::MAX as usize / 2, "the number of heights", "under 2^31", heights.len() as f64)?;
    let vertex = |(index, &height): (usize, &f64)| {
        let [across, down] =
            [(index % columns, columns), (index / columns, rows)].map(|(at, of)| at as f64 / (of - 1) as f64);
        Ok(Vec3::new((across - 0.5) * width, (0.5 - down) * depth, bounded("a height", height)?))
    };
    let vertices = heights.iter().enumerate().map(vertex).collect::<Result<_, Error>>()?;
    let cell = |first: usize| {
        // Anticlockwise as seen from above.
        let mut corners = [first, first + columns, first + columns + 1, first + 1];
        let rise = |side: usize| (heights[corners[side]] - heights[corners[side + 2]]).abs();
        let turn = usize::from(rise(1) < rise(0));
        corners.rotate_left(turn);
        let [a, b, c, d] = corners.map(|corner| corner as u32);
        [[a, b, c], [a, c, d]]
    };
    let faces = (0..heights.len() - columns).filter(|first| (first + 1) % columns > 0).flat_map(cell).collect();
    Ok(TriMesh::new(vertices, faces)?)
}
