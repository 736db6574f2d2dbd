//! Pool, snooker and carom tables, made of ordinary bodies in an ordinary [`World`](crate::World).
//!
//! ```
//! use carom::billiards::{Position, Preset, Rack, Shot, Table};
//!
//! let table = Table::new(Preset::Pool9ft);
//! let mut position = Position::new(&table, &table.rack(Rack::NineBall, Rack::USUAL_GAP, 7)?)?;
//!
//! // Try some breaks on copies, and play the one that pots the most.
//! let mut best = (0, 0.0);
//! for cut in -10..=10 {
//!     let outcome = position.clone().shoot(&Shot::aim("1", 7.0).cut(cut.into()))?;
//!     if outcome.pocketed().count() > best.0 {
//!         best = (outcome.pocketed().count(), cut.into());
//!     }
//! }
//! let outcome = position.shoot(&Shot::aim("1", 7.0).cut(best.1))?;
//! assert_eq!(outcome.first_hit(), Some("1"));
//! println!("{outcome}");
//!
//! // The next shot starts where the balls stopped.
//! if position.location("cue")?.is_some() {
//!     position.shoot(&Shot::direction(90.0, 1.5).top(-0.4))?;
//! }
//! # Ok::<(), carom::billiards::Error>(())
//! ```
//!
//! A [`Game`] plays a position under rules, and a [`Bot`] can take either side.
//!
//! ```
//! use carom::billiards::{Bot, Game, Preset, Rules, Shot, Table};
//!
//! let mut game = Game::new(&Table::new(Preset::Pool9ft), Rules::NineBall, 7)?;
//! game.place([-0.7, 0.3])?;
//! let (_, ruling) = game.shoot(&Shot::aim("1", 7.0))?;
//! println!("{ruling}");
//! while game.standing().winner.is_none() {
//!     Bot::new(1).effort(0.2).play(&mut game)?;
//! }
//! # Ok::<(), carom::billiards::Error>(())
//! ```
//!
//! The origin is the middle of the cloth. The table runs along x from its head to its foot, so +y is on the left of
//! a player who breaks. Units are SI, but a shot's angles are in degrees.

pub use carom_billiards::{
    Ball, Bot, Choice, CueClearance, Error, Foul, Game, InHand, Incident, IncidentKind, Outcome, Plan, Pocket,
    Position, Preset, Rack, Rules, Ruling, Shot, Standing, Table,
};
