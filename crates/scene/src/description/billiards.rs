//! The keys of a table, its balls and a shot.

use crate::setting::{Color, Item, NonNegative, Positive, Setting, Share, Text, table, words};
use carom::Sink;
use carom::billiards::{Ball, Preset, Rack, Shot, Table};

table! {
    /// A billiard table. The origin is the middle of the cloth, and x runs from the head to the foot. What is left out
    /// has the preset's value.
    struct TableKeys for Table {
        /// The standard table that it starts from. By default "pool-9ft". "open" is endless cloth.
        preset: Preset = Preset::Pool9ft,
        /// The balls that start on it. By default there are only those of `balls`.
        rack: Option<Rack> = None,
        /// In metres: the largest random gap between racked balls. By default 0.00005, and 0 is a frozen rack.
        rack_gap: NonNegative = NonNegative(Rack::USUAL_GAP),
        /// What the rack's gaps and order are drawn from. By default 0.
        seed: u64 = 0,
        /// In metres, between the noses of the head and foot cushions.
        length: Option<Positive> = None => length,
        /// In metres, between the noses of the side cushions.
        width: Option<Positive> = None => width,
        /// In metres.
        ball_radius: Option<Positive> = None => ball_radius,
        /// In kg.
        ball_mass: Option<Positive> = None => ball_mass,
        /// Between two balls.
        ball_restitution: Option<Share> = None => ball_restitution,
        /// Between two balls. By default it falls with the speed of slip, as measured.
        ball_friction: Option<NonNegative> = None => ball_friction,
        /// Between a ball and the cloth.
        sliding_friction: Option<NonNegative> = None => sliding_friction,
        /// A rolling ball slows by this times gravity.
        rolling_friction: Option<NonNegative> = None => rolling_friction,
        /// In rad/s²: how fast spin about the vertical dies.
        spin_deceleration: Option<NonNegative> = None => spin_deceleration,
        /// Between a ball and the slate under the cloth.
        cloth_restitution: Option<Share> = None => cloth_restitution,
        /// In metres: of a cushion's nose above the cloth.
        cushion_height: Option<Positive> = None => cushion_height,
        /// Between a ball and a cushion. By default it falls with speed, as measured.
        cushion_restitution: Option<Share> = None => cushion_restitution,
        /// In s/m: the restitution that a cushion loses for each m/s of approach, up to 5 m/s.
        cushion_fade: Option<NonNegative> = None => cushion_fade,
        /// Between a ball and a cushion.
        cushion_friction: Option<NonNegative> = None => cushion_friction,
        /// Between a ball and a pocket's jaw.
        jaw_restitution: Option<Share> = None => jaw_restitution,
        /// Between a ball and a pocket's jaw.
        jaw_friction: Option<NonNegative> = None => jaw_friction,
        /// Between a ball and the back of a pocket.
        pocket_restitution: Option<Share> = None => pocket_restitution,
        /// In metres: the mouth of a corner pocket.
        corner_pocket: Option<Positive> = None => corner_pocket,
        /// In metres: the mouth of a side pocket.
        side_pocket: Option<Positive> = None => side_pocket,
        /// In degrees, between the nose and a corner pocket's jaw. It makes round jaws flat.
        corner_jaw_angle: Option<Positive> = None => corner_jaw_angle,
        /// In degrees, between the nose and a side pocket's jaw. It makes round jaws flat.
        side_jaw_angle: Option<Positive> = None => side_jaw_angle,
        /// In metres, from the mouth of a corner pocket to its hole.
        corner_shelf: Option<NonNegative> = None => corner_shelf,
        /// In metres, from the mouth of a side pocket to its hole.
        side_shelf: Option<NonNegative> = None => side_shelf,
        /// In metres: the radius of a corner pocket's hole.
        corner_hole: Option<Positive> = None => corner_hole,
        /// In metres: the radius of a side pocket's hole.
        side_hole: Option<Positive> = None => side_hole,
    }
}

table! {
    /// A ball on the table. If the rack has one of this name, it changes that one.
    struct BallKeys for Ball {
        /// Unique, with no dot. A rack's are "cue", "1", "2" and so on, and snooker's colours.
        name: Text,
        /// In metres: the point of the cloth that it is over. A rack's ball has its own.
        position: [Option<f64>; 2] = [None; 2],
        /// In m/s.
        velocity: [f64; 3] = [0.0; 3] => velocity,
        /// In rad/s.
        angular_velocity: [f64; 3] = [0.0; 3] => angular_velocity,
        /// In metres. By default the table's `ball_radius`.
        radius: Option<Positive> = None => radius,
        /// In kg. By default the table's `ball_mass`.
        mass: Option<Positive> = None => mass,
        /// How it is drawn: a CSS colour, or red, green and blue from 0 to 1. By default its name decides.
        color: Option<Color> = None,
    }
}

table! {
    /// One stroke of the cue, at time 0.
    struct ShotKeys for Shot {
        /// The ball that is struck. By default "cue", or in a game the player's own.
        ball: Text = Text::new_static("cue") => ball,
        /// Of the cue stick, in m/s. It must be given.
        speed: Option<NonNegative> = None,
        /// In degrees from +x towards +y. By default 0, unless there is an `aim`.
        direction: Option<f64> = None,
        /// The ball or the pocket to aim at, in place of a `direction`.
        aim: Option<Text> = None,
        /// The pocket to send the ball that is aimed at to, allowing for squirt, swerve and throw. Both are then
        /// called.
        pocket: Option<Text> = None,
        /// In metres: the point of the cloth to aim at, in place of a `direction`.
        towards: Option<[f64; 2]> = None,
        /// In degrees: how far to the left of the cue ball's path the ball that is aimed at is sent.
        cut: f64 = 0.0 => cut,
        /// In degrees, from 0 to 90: how far the butt is raised.
        elevation: f64 = 0.0 => elevation,
        /// In ball radii: how far right of the centre the tip strikes.
        side: f64 = 0.0 => side,
        /// In ball radii: how far above the centre the tip strikes. With `side`, it must be within 0.5 of the centre.
        top: f64 = 0.0 => top,
        /// In kg. By default 0.567.
        cue_mass: Option<Positive> = None => cue_mass,
        /// Between the tip and the ball. By default 0.73.
        tip_restitution: Option<Share> = None => tip_restitution,
        /// Whether side turns the ball a little away from the side that is struck. By default true.
        squirt: bool = true => squirt,
        /// In kg: the mass of the end of the cue, which makes the squirt. By default a thirtieth of the ball's.
        end_mass: Option<NonNegative> = None => end_mass,
        /// How much of the ball's rebound from the slate a raised cue holds down. By default 1 for a massé and 0 for a
        /// jump.
        follow_through: Option<Share> = None => follow_through,
        /// In a game: the ball that is called at eight-ball, or nominated at snooker.
        call: Option<Text> = None => call,
        /// At eight-ball: the pocket that is called.
        call_pocket: Option<Text> = None => call_pocket,
        /// At eight-ball: whether a safety is called.
        safety: bool = false => safety,
        /// At nine-ball: whether it is a push out.
        push_out: bool = false => push_out,
    }
}

words!(Preset {
    "pool-9ft" => Preset::Pool9ft,
    "pool-8ft" => Preset::Pool8ft,
    "pool-7ft" => Preset::Pool7ft,
    "snooker" => Preset::Snooker,
    "carom" => Preset::Carom,
    "carom-match" => Preset::CaromMatch,
    "open" => Preset::Open,
});
words!(Sink { "pocket" => Sink::Pocket, "off-table" => Sink::OffTable });
words!(Rack {
    "eight-ball" => Rack::EightBall,
    "nine-ball" => Rack::NineBall,
    "ten-ball" => Rack::TenBall,
    "snooker" => Rack::Snooker,
    "three-cushion" => Rack::ThreeCushion,
});

impl Item for BallKeys {
    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    /// It may be one of the rack's.
    fn implied(name: &str) -> Option<Self> {
        Some(Self { name: name.into(), ..Self::blank() })
    }
}
