//! What balls, cloth and cushions are made of, and how they meet.

use crate::{Preset, Table};
use carom_world::{Material, Pairing, Settings};

const BALL: &str = "table.ball";
const CLOTH: &str = "table.cloth";
const CUSHION: &str = "table.cushion";
const JAW: &str = "table.jaw";
const POCKET: &str = "table.pocket";

/// Alciatore's fit to the friction between balls is `least + extra exp(-decay slip)`, with the slip in m/s.
const THROW: [f64; 3] = [0.009951, 0.108, 1.088];
/// Restitution by the speed of approach, in m/s. With it, a rolling snooker ball comes off square as Mathavan, Jackson
/// and Parkin measured (2009), up to 3.5 m/s. Beyond that it is a guess that levels off.
const CUSHION_RESTITUTION: [[f64; 2]; 5] = [[1.5, 0.98], [2.0, 0.96], [3.5, 0.85], [5.0, 0.76], [8.0, 0.7]];
/// The restitution of a match table's cushions for the slowest ball, and what they lose of it for each m/s.
const MATCH_CUSHION: [f64; 2] = [0.908, 0.018];
/// In m/s: the approach beyond which a cushion fades no further.
const FADED: f64 = 5.0;
/// In m/s. A ball that leaves the cloth at this speed would rise 2 mm. Throw gives most balls such a kick, and
/// following each hop would cost many impacts and move nothing that a player could see.
pub(crate) const LEAST_HOP: f64 = 0.2;
/// In m/s: a slower impact of anything else doesn't bounce.
const LEAST_BOUNCE: f64 = 0.001;
/// In m/s²: the gravity under which spin dies at the table's `spin_deceleration`.
const GRAVITY: f64 = 9.81;

impl Table {
    /// The names of the materials of the balls, the cloth, the cushions, the jaws and the pockets' backs, for a
    /// [`Pairing`] with another body's.
    pub const MATERIALS: &[&str] = &[BALL, CLOTH, CUSHION, JAW, POCKET];

    /// The material with one of those names. A body that is made of it meets the balls as that part of the table does.
    pub fn material(&self, name: &str) -> Option<Material> {
        match name {
            BALL => Some(self.ball_material(self.ball_radius)),
            CLOTH => Some(self.cloth_material(self.ball_radius)),
            CUSHION => Some(self.cushion_material()),
            JAW => Some(self.jaw_material()),
            POCKET => Some(self.back_material()),
            _ => None,
        }
    }

    /// The settings of a world that has this table in it: it stops at rest, keeps no history, bounces from 1 mm/s up,
    /// and has the table's pairings.
    pub fn settings(&self) -> Settings {
        let balls = Pairing::new(BALL, BALL).restitution(self.ball_restitution).spinning_friction(0.0);
        let [least, extra, decay] = THROW;
        let balls = match self.ball_friction {
            Some(friction) => balls.friction(friction),
            None => balls.friction(least).slow_friction(extra, decay),
        };
        let jaw = Pairing::new(BALL, JAW).friction(self.jaw_friction).restitution(self.jaw_restitution);
        let back = Pairing::new(BALL, POCKET).friction(self.jaw_friction).restitution(self.pocket_restitution);
        let cloth = Pairing::new(BALL, CLOTH).friction(self.sliding_friction).restitution(self.cloth_restitution);
        let settings = Settings::default().stop_at_rest(true).history(false).bounce_threshold(LEAST_BOUNCE);
        let pairings = [balls, self.cushion_pairing(), cloth.bounce_threshold(LEAST_HOP), jaw, back];
        pairings.into_iter().fold(settings, Settings::pairing)
    }

    fn cushion_pairing(&self) -> Pairing {
        let pairing = Pairing::new(BALL, CUSHION).friction(self.cushion_friction);
        let is_match = self.preset == Preset::CaromMatch;
        let [slowest, fade] = match (self.cushion_restitution, self.cushion_fade) {
            (Some(constant), None) => return pairing.restitution(constant),
            (Some(slowest), Some(fade)) => [slowest, fade],
            (None, fade) if is_match => [MATCH_CUSHION[0], fade.unwrap_or(MATCH_CUSHION[1])],
            (None, Some(fade)) => [CUSHION_RESTITUTION[0][1], fade],
            (None, None) => return pairing.restitution_by_speed(CUSHION_RESTITUTION),
        };
        pairing.restitution_by_speed([[0.0, slowest], [FADED, (slowest - FADED * fade).max(0.0)]])
    }

    /// The torque for each newton of weight that slows the spin of a ball of this radius, whose inertia is 2/5 m R².
    fn spinning_friction(&self, radius: f64) -> f64 {
        self.spin_deceleration * 0.4 * radius * radius / GRAVITY
    }

    pub(crate) fn ball_material(&self, radius: f64) -> Material {
        let [least, extra, _] = THROW;
        let ball = Material::named(BALL).friction(self.ball_friction.unwrap_or(least + 0.5 * extra));
        ball.restitution(self.ball_restitution).spinning_friction(self.spinning_friction(radius))
    }

    /// A pair has the larger spinning friction of its two, so the cloth has the smallest ball's.
    pub(crate) fn cloth_material(&self, smallest_radius: f64) -> Material {
        let cloth = Material::named(CLOTH).friction(self.sliding_friction).restitution(self.cloth_restitution);
        cloth.rolling_friction(self.rolling_friction).spinning_friction(self.spinning_friction(smallest_radius))
    }

    pub(crate) fn cushion_material(&self) -> Material {
        self.covered(CUSHION).friction(self.cushion_friction).restitution(self.cushion_restitution.unwrap_or(0.7))
    }

    /// A jaw is faced with harder rubber, which doesn't get deader with speed as a cushion does. If it did, it would
    /// turn a fast ball into the pocket where a slow one rattles out.
    pub(crate) fn jaw_material(&self) -> Material {
        self.covered(JAW).friction(self.jaw_friction).restitution(self.jaw_restitution)
    }

    pub(crate) fn back_material(&self) -> Material {
        self.covered(POCKET).friction(self.jaw_friction).restitution(self.pocket_restitution)
    }

    /// It is covered in cloth, so what lands on top of it comes to rest there.
    fn covered(&self, name: &str) -> Material {
        let material = Material::named(name).rolling_friction(self.rolling_friction);
        material.spinning_friction(self.spinning_friction(self.ball_radius))
    }
}
