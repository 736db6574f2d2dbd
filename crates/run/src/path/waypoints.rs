//! A CSV file with a robot's positions on each row.

use super::own_name;
use carom::robots::Robot;
use carom::{JointId, JointRef, World};
use carom_io::readable::number;
use carom_io::{Error, Result, Sheet, Warned, quoted, refuse, suggestion, text};
use carom_robot::POSITION_SLACK;
use carom_world::internal::leader_of;
use std::path::Path;

/// A planner's output has this column too. It says nothing of where the path goes.
const TIME: &str = "time";

/// Reads waypoints, each with a position for every joint of the robot. A joint that has no column stays where it is now.
pub fn read_waypoints(path: &Path, world: &World, robot: &Robot, name: &str) -> Result<Warned<Vec<Vec<f64>>>> {
    let is_ours = |joint: &JointRef| {
        robot.joints().contains(&joint.id())
            || leader_of(joint).is_some_and(|(leader, ..)| robot.joints().contains(&leader))
    };
    let joints: Vec<(JointId, String)> = world.joints().filter(is_ours).map(|it| (it.id(), it.name().into())).collect();
    let find = |column: &str| {
        let column = column.replace('.', "_");
        let is_named =
            |full: &str, alike: fn(&str, &str) -> bool| alike(own_name(full, name), &column) || alike(full, &column);
        [<str as PartialEq>::eq, str::eq_ignore_ascii_case]
            .into_iter()
            .find_map(|alike| joints.iter().find(|it| is_named(&it.1, alike)))
    };
    text::parse_file(path, |bytes| {
        let mut sheet = Sheet::parse(bytes, &|column| find(column).is_some() || column.eq_ignore_ascii_case(TIME))?;
        let (mut columns, mut remarks) = (Vec::<(usize, JointId)>::new(), Vec::new());
        for (column, title) in sheet.header.iter().enumerate() {
            let cause = match find(title) {
                Some(&(id, _)) if columns.iter().all(|it| it.1 != id) => {
                    columns.push((column, id));
                    continue;
                }
                Some(_) => format!("there are two columns for {}", quoted(title)),
                None if title.eq_ignore_ascii_case(TIME) => continue,
                // Remarks can't be a joint whose name is misspelt, which would be left standing if it were ignored.
                None if (0..sheet.rows()).all(|row| sheet.number(row, column).is_none()) => {
                    remarks.push(format!("{} is no joint and has no numbers, so it is ignored", quoted(title)));
                    continue;
                }
                None => {
                    let known = joints.iter().map(|(_, full)| own_name(full, name));
                    format!("{name} has no joint {} that moves; {}", quoted(title), suggestion(title, known))
                }
            };
            return Err(Error::input(cause).at_line(sheet.header_line));
        }
        if columns.is_empty() {
            let known = Vec::from_iter(joints.iter().map(|(_, full)| own_name(full, name))).join(", ");
            refuse!("no column names a joint; give each its own, from {known}");
        }
        if sheet.rows() < 2 {
            refuse!("a path needs two rows or more; to check one pose, give it twice");
        }
        sheet.check_marks(&Vec::from_iter(columns.iter().map(|it| it.0)))?;
        let start = robot.positions(world)?;
        let read = |row| {
            read_row(&sheet, row, &columns, (world, robot), start.clone()).map_err(|it| it.at_line(sheet.line(row)))
        };
        let waypoints = (0..sheet.rows()).map(read).collect::<Result<Vec<_>>>()?;

        let mut warnings = sheet.warnings(path);
        warnings.extend(remarks.iter().map(|cause| Error::input(cause).at_line(sheet.header_line).warning(path)));
        for (place, (&id, &[low, high])) in robot.joints().iter().zip(robot.limits()).enumerate() {
            if let Some(row) =
                waypoints.iter().position(|it| it[place] < low - POSITION_SLACK || it[place] > high + POSITION_SLACK)
            {
                let ([low, high], joint) = ([low, high].map(number), world.joint(id)?.name());
                let cause = format!("{} goes past its limits of {low} and {high}", own_name(&joint, name));
                warnings.push(Error::input(cause).at_line(sheet.line(row)).warning(path));
            }
        }
        Ok(Warned { value: waypoints, warnings })
    })
}

fn read_row(
    sheet: &Sheet,
    row: usize,
    columns: &[(usize, JointId)],
    (world, robot): (&World, &Robot),
    mut positions: Vec<f64>,
) -> Result<Vec<f64>> {
    let cell = |column: usize| {
        let cause = || format!("must be a number, not {}", quoted(sheet.cell(row, column)));
        sheet
            .number(row, column)
            .filter(|it| it.is_finite())
            .ok_or_else(|| Error::input(cause()).within(&sheet.header[column]))
    };
    let place_of = |id: JointId| robot.joints().iter().position(|&own| own == id);
    for (column, place) in columns.iter().filter_map(|&(column, id)| Some((column, place_of(id)?))) {
        positions[place] = cell(column)?;
    }
    for &(column, id) in columns.iter().filter(|it| place_of(it.1).is_none()) {
        let Some((leader, ratio, offset)) = leader_of(&world.joint(id)?) else { continue };
        let led = place_of(leader).map_or(offset, |place| ratio * positions[place] + offset);
        if (cell(column)? - led).abs() > POSITION_SLACK {
            let cause = format!("it follows {}, which puts it at {}", world.joint(leader)?.name(), number(led));
            return Err(Error::input(cause).within(&sheet.header[column]));
        }
    }
    Ok(positions)
}
