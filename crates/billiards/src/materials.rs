//! What balls, cloth and cushions are made of, and how they meet.

use crate::Table;
use carom_world::{Material, Pairing, Settings};

const BALL: &str = "table.ball";
const CLOTH: &str = "table.cloth";
const CUSHION: &str = "table.cushion";

/// Alciatore's fit to the friction between balls is `least + extra exp(-decay slip)`, with the slip in m/s.
const THROW: [f64; 3] = [0.009951, 0.108, 1.088];
/// Restitution by the speed of approach, in m/s. With it, a rolling snooker ball comes off square as Mathavan, Jackson
/// and Parkin measured (2009), up to 3.5 m/s. Beyond that it is a guess that levels off.
const CUSHION_RESTITUTION: [[f64; 2]; 5] = [[1.5, 0.98], [2.0, 0.96], [3.5, 0.85], [5.0, 0.76], [8.0, 0.7]];
/// In m/s. A ball that leaves the cloth at this speed would rise 2 mm. Throw gives most balls such a kick, and
/// following each hop would cost many impacts and move nothing that a player could see.
const LEAST_HOP: f64 = 0.2;
/// In m/s: a slower impact of anything else doesn't bounce.
const LEAST_BOUNCE: f64 = 0.001;
/// In m/s²: the gravity under which spin dies at the table's `spin_deceleration`.
const GRAVITY: f64 = 9.81;

impl Table {
    /// The names of the materials of the balls, the cloth and the cushions, for a [`Pairing`] with another body's.
    pub const MATERIALS: &[&str] = &[BALL, CLOTH, CUSHION];

    /// The settings of a world that has this table in it: it stops at rest, keeps no history, bounces from 1 mm/s up,
    /// and has the table's pairings.
    pub fn settings(&self) -> Settings {
        let balls = Pairing::new(BALL, BALL).restitution(self.ball_restitution).spinning_friction(0.0);
        let [least, extra, decay] = THROW;
        let balls = match self.ball_friction {
            Some(friction) => balls.friction(friction),
            None => balls.friction(least).slow_friction(extra, decay),
        };
        let cushion = Pairing::new(BALL, CUSHION).friction(self.cushion_friction);
        let cushion = match self.cushion_restitution {
            Some(restitution) => cushion.restitution(restitution),
            None => cushion.restitution_by_speed(CUSHION_RESTITUTION),
        };
        let cloth = Pairing::new(BALL, CLOTH).friction(self.sliding_friction).restitution(self.cloth_restitution);
        let settings = Settings::default().stop_at_rest(true).history(false).bounce_threshold(LEAST_BOUNCE);
        settings.pairing(balls).pairing(cushion).pairing(cloth.bounce_threshold(LEAST_HOP))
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

    /// It is covered in cloth, so what lands on top of it comes to rest there.
    pub(crate) fn cushion_material(&self) -> Material {
        let cushion = Material::named(CUSHION).friction(self.cushion_friction).rolling_friction(self.rolling_friction);
        cushion
            .restitution(self.cushion_restitution.unwrap_or(0.7))
            .spinning_friction(self.spinning_friction(self.ball_radius))
    }
}
