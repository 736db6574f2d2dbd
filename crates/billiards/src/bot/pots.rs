//! How easy a pot looks, by geometry alone.

use crate::plan::{Layout, Point, point, reach, vector};
use crate::{Game, Pocket};
use carom_world::Vec3;

/// The cosine of the thinnest cut that is thought of.
const THINNEST: f64 = 0.17;
/// In radians: how far throw leaves the object ball's line in doubt, whatever the aim.
const DOUBT_OF_THROW: f64 = 0.006;

/// A ball to pot, and how likely that is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pot {
    pub ball: usize,
    pub pocket: Pocket,
    /// Where the cue ball is played from.
    pub from: Point,
    pub ease: f64,
}

/// A table as the player at it sees it.
pub(super) struct Prospect {
    pub layout: Layout,
    pub cue: usize,
    /// The balls that may be played.
    pub targets: Vec<usize>,
    pockets: Vec<Pocket>,
    /// In radians: the standard deviation of the aim.
    shake: f64,
}

impl Prospect {
    pub fn new(game: &Game, shake: f64) -> Self {
        let (layout, cue) = (game.layout(), game.cue());
        let every = || layout.balls().map(|(ball, ..)| ball).filter(|&ball| ball != cue).collect();
        let targets = if game.standing().free_ball { every() } else { game.on() };
        Self { layout, cue, targets, pockets: game.position().table().pockets().collect(), shake }
    }

    /// Each ball that may be played with each pocket, its ghost ball, and the unit vector from there to the pocket.
    pub fn lines(&self) -> impl Iterator<Item = (usize, Pocket, Vec3, Vec3)> {
        let cue = self.layout.0[self.cue].map_or(0.0, |(_, radius)| radius);
        self.layout.balls().filter(|(ball, ..)| self.targets.contains(ball)).flat_map(
            move |(ball, location, radius)| {
                self.pockets.iter().copied().filter_map(move |mut pocket| {
                    pocket.target = pocket.target_from(location);
                    let line = (vector(pocket.target) - vector(location)).try_normalize(0.0)?;
                    Some((ball, pocket, vector(location) - line * reach(cue, radius), line))
                })
            },
        )
    }

    /// The pots from where the cue ball lies.
    pub fn pots(&self) -> impl Iterator<Item = Pot> {
        let from = self.layout.0[self.cue].map(|(location, _)| location);
        self.lines().filter_map(move |line| self.pot(from?, line))
    }

    /// The odds of the easiest of them.
    pub fn ease(&self) -> f64 {
        self.pots().map(|pot| pot.ease).fold(0.0, f64::max)
    }

    /// `None` if the cut is too thin, the pocket faces away, or a ball is in the way.
    pub fn pot(&self, from: Point, (ball, pocket, ghost, line): (usize, Pocket, Vec3, Vec3)) -> Option<Pot> {
        let ((_, cue_radius), (location, radius)) = (self.layout.0[self.cue]?, self.layout.0[ball]?);
        let path = ghost - vector(from);
        let cut = path.try_normalize(0.0)?.dot(&line);
        // How far to either side of the target the ball may arrive. The cushions lead a ball into a corner.
        let is_corner = pocket.center[0] != 0.0;
        let axis = if is_corner {
            vector(pocket.center.map(f64::signum)).normalize()
        } else {
            Vec3::y() * pocket.center[1].signum()
        };
        let facing = axis.dot(&line);
        let margin = if is_corner {
            (0.5 * pocket.mouth - radius) * facing * facing
        } else {
            0.5 * pocket.mouth * facing - radius
        };
        let travel = (vector(pocket.target) - vector(location)).norm();
        let is_clear = |path: [Point; 2], radius: f64| {
            self.layout.in_the_way(path, radius).all(|(other, _)| other == ball || other == self.cue)
        };
        // A ball in the jaws drops from any side.
        let margin = if travel < pocket.mouth { margin.max(0.2 * radius) } else { margin };
        if cut < THINNEST
            || margin <= 0.0
            || !is_clear([location, pocket.target], radius)
            || !is_clear([from, point(ghost)], cue_radius)
        {
            return None;
        }
        // An error of aim moves the contact round the object ball, the more so the further and the thinner it is.
        let spread = libm::hypot(self.shake * path.norm() / (reach(cue_radius, radius) * cut), DOUBT_OF_THROW);
        let ease = libm::erf(margin / (travel * spread * std::f64::consts::SQRT_2)) * cut.sqrt().sqrt();
        Some(Pot { ball, pocket, from, ease })
    }
}
