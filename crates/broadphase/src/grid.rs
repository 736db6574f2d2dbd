//! The tiers of a large world, and when to lay them out again.

use crate::giants::Giants;
use crate::lane::Leaves;
use crate::order;
use crate::sizes::{BOUNDLESS, Census, Plan, grade};
use crate::tier::Tier;
use crate::tuning::{BOXES_PER_SETTLING_UPDATE, REVIEW_PERIOD};
use carom_geometry::Aabb;
use fearless_simd::Simd;

#[derive(Clone, Debug)]
pub struct Grid {
    giants: Giants,
    tiers: Vec<Tier>,
    leaves: Leaves,
    plan: Plan,
    census: Census,
    /// The grade of each id that is present.
    grades: Vec<Option<u8>>,
    /// Updates until the layout is next judged.
    countdown: usize,
}

impl Grid {
    /// A layout tuned to these boxes, whose ids are their indices.
    pub fn of(boxes: &[Option<Aabb>]) -> Self {
        let present = || (0..).zip(boxes).filter_map(|(id, bounds)| Some((id, bounds.as_ref()?)));
        let mut census = [0; BOUNDLESS + 1];
        present().for_each(|(_, bounds)| census[grade(bounds)] += 1);
        let plan = Plan::new(&census);
        let mut corners = vec![Vec::new(); plan.tops().count()];
        for (_, bounds) in present() {
            if let Some(tier) = plan.tier(grade(bounds)) {
                corners[tier].push(bounds.min);
            }
        }
        let mut grid = Self {
            tiers: plan.tops().zip(&corners).map(|(top, corners)| Tier::new(top, corners)).collect(),
            giants: Giants::default(),
            leaves: Leaves::default(),
            plan,
            census: [0; BOUNDLESS + 1],
            grades: vec![None; boxes.len()],
            countdown: REVIEW_PERIOD.max(boxes.len() / BOXES_PER_SETTLING_UPDATE),
        };
        present().for_each(|(id, bounds)| grid.place(id, bounds));
        grid
    }

    /// Adds or moves a box. `boxes` holds them all, with this change made.
    pub fn set(&mut self, id: u32, bounds: &Aabb, boxes: &[Option<Aabb>]) {
        if self.grades.len() < boxes.len() {
            self.grades.resize(boxes.len(), None);
        }
        self.place(id, bounds);
        self.countdown -= 1;
        if self.countdown == 0 {
            self.countdown = REVIEW_PERIOD;
            if !(self.plan.suits(&self.census) && self.giants.is_compact() && self.tiers.iter().all(Tier::is_tuned)) {
                *self = Self::of(boxes);
            }
        }
    }

    pub fn remove(&mut self, id: u32) {
        if let Some(grade) = self.grades[id as usize].take() {
            self.census[grade as usize] -= 1;
            self.unlink(id, grade.into());
        }
    }

    /// Fills the empty list `found` with the boxes that overlap `bounds`, in ascending order.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, bounds: &Aabb, boxes: &[Option<Aabb>], found: &mut Vec<u32>) {
        for tier in &self.tiers {
            tier.candidates(simd, &self.leaves, bounds, found);
        }
        found.retain(|&id| boxes[id as usize].as_ref().is_some_and(|other| other.overlaps(bounds)));
        self.giants.overlapping(simd, bounds, found);
        order::sort(simd, found);
    }

    /// Asserts that each of the boxes is held just once, in the tier for its grade, and that the census counts it.
    pub fn validate(&self, boxes: &[Option<Aabb>]) {
        let grades: Vec<_> = boxes.iter().map(|bounds| bounds.as_ref().map(|bounds| grade(bounds) as u8)).collect();
        assert_eq!(self.grades, grades, "a box's grade is stale");
        let mut census = [0; BOUNDLESS + 1];
        grades.iter().flatten().for_each(|&grade| census[usize::from(grade)] += 1);
        assert_eq!(self.census, census, "the census is stale");

        let (mut unseen, mut leaves) = (grades, Vec::new());
        for tier in (0..self.tiers.len()).map(Some).chain([None]) {
            let mut present = Vec::new();
            match tier {
                Some(tier) => self.tiers[tier].validate(&self.leaves, boxes, &mut present, &mut leaves),
                None => self.giants.validate(boxes, &mut present),
            }
            for id in present {
                let grade = unseen[id as usize].take().expect("a box is held twice, or after its removal");
                assert_eq!(self.plan.tier(grade.into()), tier, "box {id} is in the wrong tier");
            }
        }
        assert!(unseen.iter().all(Option::is_none), "a box is held nowhere");
        self.leaves.validate(leaves);
    }

    fn place(&mut self, id: u32, bounds: &Aabb) {
        let grade = grade(bounds);
        let tier = self.plan.tier(grade);
        self.census[grade] += 1;
        let mut in_tier = false;
        if let Some(before) = self.grades[id as usize].replace(grade as u8).map(usize::from) {
            self.census[before] -= 1;
            in_tier = self.plan.tier(before) == tier;
            if !in_tier {
                self.unlink(id, before);
            }
        }
        let Some(tier) = tier else { return self.giants.set(id, bounds) };
        let coarse = self.tiers[tier].admit(bounds);
        let cell = self.tiers[tier].cell(&coarse.min);
        if in_tier {
            if self.leaves.overwrite(id, &coarse, cell) {
                return;
            }
            self.unlink(id, grade);
        }
        self.tiers[tier].insert(&mut self.leaves, id, &coarse, cell);
    }

    fn unlink(&mut self, id: u32, grade: usize) {
        match self.plan.tier(grade) {
            Some(tier) => self.tiers[tier].remove(&mut self.leaves, id),
            None => self.giants.remove(id),
        }
    }
}
