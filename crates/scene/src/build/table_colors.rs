//! The usual colours of a table and its balls.

use crate::{Actor, PartLabel};
use carom::billiards::{Position, Preset, Rack};
use carom::{BodyRef, Kind, ShapeKind};

/// Every body of a position, in its usual colours.
pub(super) fn actors(position: &Position, rack: Option<Rack>) -> Vec<Actor> {
    let preset = position.table().preset();
    let cloth =
        if matches!(preset, Preset::Carom | Preset::CaromMatch) { [0x2466a8, 0x1a5089] } else { [0x1f7a4d, 0x15603b] };
    let actor = |body: BodyRef| {
        let (mut parts, name) = (None, body.name());
        let color = match body.shape().kind() {
            _ if body.kind() != Kind::Static => ball_color(&name, rack, preset).map(opaque),
            ShapeKind::Plane { .. } => Some(opaque(cloth[0])),
            _ if position.pockets().any(|(pocket, _)| pocket == name) => Some(opaque(0x0c0c0e)),
            ShapeKind::Compound { parts: all, .. } if !body.is_sensor() => {
                let label = |name: Option<&str>| PartLabel {
                    name: name.map(Into::into),
                    color: matches!(name, Some("rail" | "back")).then_some(opaque(0x5c3a21)),
                };
                parts = Some((0..all.len() as u32).map(|part| label(body.part_name(part))).collect());
                Some(opaque(cloth[1]))
            }
            _ => Some([0; 4]),
        };
        Actor { name: name.into(), id: body.id(), kind: body.kind(), color, parts, visuals: None }
    };
    position.world().bodies().map(actor).collect()
}

fn opaque(rgb: u32) -> [u8; 4] {
    (rgb << 8 | 0xff).to_be_bytes()
}

fn ball_color(name: &str, rack: Option<Rack>, preset: Preset) -> Option<u32> {
    const YELLOW: u32 = 0xf2c114;
    const BLUE: u32 = 0x2f6be0;
    const RED: u32 = 0xd62a22;
    const GREEN: u32 = 0x35c06f;
    const BLACK: u32 = 0x1c1c1f;
    const POOL: [u32; 8] = [YELLOW, BLUE, RED, 0x8447bd, 0xf07a1a, GREEN, 0x9c2a33, BLACK];
    let game = rack.or(match preset {
        Preset::Snooker => Some(Rack::Snooker),
        Preset::Carom | Preset::CaromMatch => Some(Rack::ThreeCushion),
        _ => None,
    });
    Some(match (name, game) {
        ("cue" | "white", _) => 0xf7f4e8,
        ("yellow", _) | ("2", Some(Rack::ThreeCushion)) => YELLOW,
        ("green", _) => GREEN,
        ("brown", _) => 0x9a6232,
        ("blue", _) => BLUE,
        ("pink", _) => 0xf59ab5,
        ("black", _) => BLACK,
        ("red", _) | (_, Some(Rack::Snooker | Rack::ThreeCushion)) => RED,
        (number, _) => POOL[number.parse::<usize>().ok()?.checked_sub(1)? % POOL.len()],
    })
}
