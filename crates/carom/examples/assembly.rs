//! A key is slid into a slot until it touches, straight and then askew.

use carom::{Error, HitKind, Pose, Shape, Vec3};

fn main() -> Result<(), Error> {
    // A block with a slot 20 mm wide and 30 mm deep, which opens towards -x. The key is 19 mm wide and 60 mm long.
    let outline = [[0., -25.], [40., -25.], [40., 25.], [0., 25.], [0., 10.], [30., 10.], [30., -10.], [0., -10.]];
    let block = Shape::prism(&outline.map(|corner| corner.map(|mm| mm * 1e-3)), 0.02)?;
    let key = Shape::cuboid([0.06, 0.019, 0.01])?;
    let (assembly, start) = (block.query(Pose::default())?, Pose::at(Vec3::new(-0.05, 0.0, 0.01)));
    let push = Vec3::new(0.1, 0.0, 0.0);

    let home = assembly.cast_shape(&key, start, push, Vec3::zeros())?.expect("the slot has a bottom");
    println!("straight, it goes {:.3} mm and seats at x = {:.3} mm", 100.0 * home.fraction, 1e3 * home.point.x);
    assert!(home.kind == HitKind::Hit && (home.fraction - 0.5).abs() < 1e-8);

    let half_in = Pose::at(Vec3::new(-0.015, 0.0, 0.01));
    let clearance = assembly.nearest(&key, half_in, f64::INFINITY)?.expect("the block is there").distance;
    println!("half way in, it clears the walls by {:.3} mm", 1e3 * clearance);
    assert!((clearance - 0.0005).abs() < 1e-12);

    let twist = Vec3::z() * 3f64.to_radians();
    let jam = assembly.cast_shape(&key, start, push, twist)?.expect("it can't go through");
    println!("turning as it goes, it jams after {:.3} mm, at y = {:.3} mm", 100.0 * jam.fraction, 1e3 * jam.point.y);
    assert!(jam.fraction < home.fraction && (jam.point.y - 0.01).abs() < 1e-8);
    Ok(())
}
