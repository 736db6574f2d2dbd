//! Which of some triangles pass through a surface.

use crate::hull::orientation;
use crate::tuning::FEW_TRIANGLE_PAIRS;
use crate::{Aabb, Triangle};

/// A triangle, and the number of the shell that it belongs to.
pub(super) type Member<'a> = (&'a Triangle, usize);

/// Calls `found` with the shell of each of the `others` that passes through a triangle of the `surface`.
///
/// The longer list is halved again and again, and each half keeps only what is in the box round the other list.
pub(super) fn crossings<'a>(surface: &mut [Member<'a>], others: &mut [Member<'a>], found: &mut impl FnMut(usize)) {
    let surface = within(surface, &bounds(others));
    let others = within(others, &bounds(surface));
    if surface.len().saturating_mul(others.len()) <= FEW_TRIANGLE_PAIRS {
        for &(other, shell) in &*others {
            if surface.iter().any(|(own, _)| pierces(own, other) || pierces(other, own)) {
                found(shell);
            }
        }
    } else if surface.len() > others.len() {
        halves(surface).into_iter().for_each(|half| crossings(half, others, found));
    } else {
        halves(others).into_iter().for_each(|half| crossings(surface, half, found));
    }
}

fn bounds(members: &[Member]) -> Aabb {
    Aabb::of(members.iter().flat_map(|member| *member.0))
}

/// Moves the members whose boxes overlap `region` to the front, and returns them.
fn within<'s, 'a>(members: &'s mut [Member<'a>], region: &Aabb) -> &'s mut [Member<'a>] {
    let mut count = 0;
    for index in 0..members.len() {
        if Aabb::of(*members[index].0).overlaps(region) {
            members.swap(count, index);
            count += 1;
        }
    }
    &mut members[..count]
}

/// Splits the members at the median, along the axis on which their middles are most spread.
fn halves<'s, 'a>(members: &'s mut [Member<'a>]) -> [&'s mut [Member<'a>]; 2] {
    let middle = |&([a, b, c], _): &Member| a + b + c;
    let (axis, half) = (Aabb::of(members.iter().map(middle)).size().imax(), members.len() / 2);
    members.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    members.split_at_mut(half).into()
}

/// Whether an edge of `needle` goes from one side of `sheet` to the other, through it. Touching doesn't count.
fn pierces(needle: &Triangle, sheet: &Triangle) -> bool {
    let heights = needle.map(|corner| orientation(*sheet, corner));
    [(0, 1), (1, 2), (2, 0)].into_iter().any(|(i, j)| {
        heights[i].min(heights[j]) < 0.0 && heights[i].max(heights[j]) > 0.0 && {
            let sides = [(0, 1), (1, 2), (2, 0)].map(|(k, l)| orientation([needle[i], needle[j], sheet[k]], sheet[l]));
            sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
        }
    })
}
