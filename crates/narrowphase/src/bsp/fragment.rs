//! The parts into which planes cut a mesh's triangles.

use super::Plane;
use crate::triangle::axis::across;
use crate::tuning::BSP_ON_PLANE;
use carom_geometry::{Triangle, Vec3};
use smallvec::SmallVec;

type Outline = SmallVec<[Vec3; 5]>;

/// A convex part of one triangle.
pub(super) struct Fragment {
    pub corners: Outline,
    /// The whole triangle's plane.
    pub plane: Plane,
}

impl Fragment {
    /// `None` if the triangle has no area.
    pub fn whole(corners: Triangle) -> Option<Self> {
        let normal = across(corners[1] - corners[0], corners[2] - corners[0]).try_normalize(0.0)?;
        Some(Self { corners: Outline::from_slice(&corners), plane: Plane { normal, offset: normal.dot(&corners[0]) } })
    }

    pub fn middle(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / self.corners.len() as f64
    }

    /// Whether any of it is below the plane, and whether any is above.
    #[inline]
    pub fn sides(&self, plane: &Plane) -> [bool; 2] {
        if self.plane == *plane {
            return [false; 2];
        }
        let heights = self.corners.iter().map(|&corner| plane.height(corner));
        heights.fold([false; 2], |[below, above], height| {
            [below | (height < -BSP_ON_PLANE), above | (height > BSP_ON_PLANE)]
        })
    }

    /// Adds what is below the plane to the first list, and what is above to the second. What is in it is dropped.
    pub fn deal(self, plane: &Plane, lists: &mut [Vec<Fragment>; 2]) {
        match self.sides(plane) {
            [false, false] => {}
            [true, false] => lists[0].push(self),
            [false, true] => lists[1].push(self),
            [true, true] => {
                for (list, corners) in lists.iter_mut().zip(self.halves(plane)) {
                    list.push(Self { corners, plane: self.plane });
                }
            }
        }
    }

    fn halves(&self, plane: &Plane) -> [Outline; 2] {
        let mut halves = [Outline::new(), Outline::new()];
        let mut from = self.corners[self.corners.len() - 1];
        for &to in &self.corners {
            let (first, last) = (plane.height(from), plane.height(to));
            if first.min(last) < -BSP_ON_PLANE && first.max(last) > BSP_ON_PLANE {
                halves.iter_mut().for_each(|half| half.push(from.lerp(&to, first / (first - last))));
            }
            if last <= BSP_ON_PLANE {
                halves[0].push(to);
            }
            if last >= -BSP_ON_PLANE {
                halves[1].push(to);
            }
            from = to;
        }
        halves
    }
}
