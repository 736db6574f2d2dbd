//! The first touch of two copies of a mesh, beside parry's shape casts.

use crate::meshes::{Cases, Options, peer_mesh, peer_pose, peer_vector};
use crate::table::{Table, duration};
use crate::timing::{alternate, mean_over, timed};
use anyhow::Result;
use carom_geometry::{Motion, Pose, TriMesh};
use carom_midphase::TreeKind;
use carom_narrowphase::mesh::{MeshTree, first_touch};
use parry3d_f64::math::{Pose as PeerPose, Vector};
use parry3d_f64::query::{NonlinearRigidMotion, ShapeCastOptions, cast_shapes, cast_shapes_nonlinear};
use parry3d_f64::shape::TriMesh as PeerMesh;
use std::f64::consts::PI;

const KINDS: [TreeKind; 3] = [TreeKind::Obb, TreeKind::Aabb, TreeKind::Sphere { depth: 6 }];
const MOTIONS: usize = 40;
/// Parry takes about this many times longer with rotation than without, and a cast can't be interrupted.
const PEER_TURNING_COST: f64 = 400.0;

/// Prints Carom's default tree beside parry, then the three kinds of tree beside each other.
pub fn run(mesh: &TriMesh, cases: &mut Cases, options: &Options) -> Result<()> {
    let (trees, peer) = (KINDS.map(|kind| MeshTree::new(mesh.clone(), kind)), peer_mesh(mesh)?);
    let mut versus = Table::new(&["", "Carom", "parry", "times faster"]);
    let mut by_kind = Table::new(&["", "obb", "aabb", "sphere, depth 6"]);

    let build = |kind| mean_over(&[()], move |()| MeshTree::new(mesh.clone(), kind));
    let builds = [build(KINDS[0]), build(KINDS[1]), build(KINDS[2]), mean_over(&[()], |()| peer_mesh(mesh))];
    let [obb, aabb, sphere, theirs] = alternate(options.rounds, builds);
    versus.compare("build the tree", obb, theirs);
    by_kind.row(["build the tree".to_string(), duration(obb), duration(aabb), duration(sphere)]);

    let mut peer_mean = 0.0;
    for (name, most_turn) in [("straight line", 0.0), ("up to half a turn", PI)] {
        let motions: Vec<Motion> = (0..MOTIONS).map(|_| cases.pass(most_turn)).collect();
        let times = alternate(options.rounds, trees.each_ref().map(|tree| mean_over(&motions, |m| ours(tree, m))));
        by_kind.row([name.to_string()].into_iter().chain(times.map(duration)));

        if peer_mean * PEER_TURNING_COST > options.patience {
            versus.row([name.to_string(), duration(times[0]), "needs more --patience".to_string(), String::new()]);
            continue;
        }
        // Parry can take many seconds over one motion, so the sides take turns motion by motion.
        let (mut totals, mut count, mut differing) = ([0.0; 2], 0, 0);
        for motion in &motions {
            let (answer, seconds) = timed(|| ours(&trees[0], motion));
            let (peer_answer, peer_seconds) = timed(|| parrys(&peer, motion));
            differing += usize::from((answer.unwrap_or(2.0) - peer_answer.unwrap_or(2.0)).abs() > 1e-4);
            (totals, count) = ([totals[0] + seconds, totals[1] + peer_seconds], count + 1);
            if totals[1] > options.patience {
                break;
            }
        }
        let name = format!("{name} ({count} motions, {differing} answers differ)");
        peer_mean = totals[1] / f64::from(count);
        versus.compare(&name, totals[0] / f64::from(count), peer_mean);
    }
    println!("{versus}\n{by_kind}");
    Ok(())
}

fn ours(tree: &MeshTree, motion: &Motion) -> Option<f64> {
    first_touch(tree, &Motion::still(Pose::default()), tree, motion, 0.0, 1.0).map(|touch| touch.time)
}

fn parrys(mesh: &PeerMesh, motion: &Motion) -> Option<f64> {
    let (start, velocity) = (peer_pose(&motion.pose_at(0.0)), peer_vector(motion.velocity));
    let hit = if motion.turns() {
        let moving = NonlinearRigidMotion::new(start, Vector::ZERO, velocity, peer_vector(motion.spin));
        cast_shapes_nonlinear(&NonlinearRigidMotion::identity(), mesh, &moving, mesh, 0.0, 1.0, true)
    } else {
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        cast_shapes(&PeerPose::IDENTITY, Vector::ZERO, mesh, &start, velocity, mesh, options)
    };
    hit.expect("parry casts meshes").map(|hit| hit.time_of_impact)
}
