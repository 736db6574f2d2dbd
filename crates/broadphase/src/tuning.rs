//! The thresholds of this crate. They choose the layout, so they change how soon a query is answered and never its
//! answer.

/// While every id is below this, the boxes are kept in one row and all are tested. A row costs almost nothing to
/// update, but each query takes time in its length, so a grid is quicker beyond this.
pub const SMALL_WORLD: usize = 128;

/// A query's result of up to this many ids is sorted by counting, for each, those below it. That has no branch to
/// mispredict, but takes time in the square of the number. It must be a multiple of 16, the SIMD width.
pub const MOST_RANK_SORTED: usize = 64;

/// A result of fewer ids than this is sorted by comparisons, since filling the SIMD lanes would cost more than it
/// saves.
pub const FEWEST_RANK_SORTED: usize = 4;

// When the grid is laid out again

/// The layout is judged once in this many updates. A shorter period would follow a changing world sooner, and spend
/// more of the time judging.
pub const REVIEW_PERIOD: usize = 512;

/// A new layout is kept for at least one update for every this many boxes, which spreads its cost however often the
/// world changes. A larger number would replace a poor layout sooner, and pay for more layouts.
pub const BOXES_PER_SETTLING_UPDATE: usize = 4;

/// The tiers are kept until they break their limits by this factor. With less, a mix of sizes that wavers would keep
/// overturning them. With more, queries would be slow for longer.
pub const TIER_SLACK: usize = 3;

/// A tier's columns are widened again once they hold this many times fewer boxes than they were made for, and are this
/// many times more than the fewest. A smaller factor would keep queries to fewer columns, for more layouts.
pub const SPARSE_COLUMNS: usize = 4;

/// A tier's columns are narrowed again once they hold this many times more boxes than they were made for. A smaller
/// factor would keep queries to fewer boxes, for more layouts.
pub const CROWDED_COLUMNS: usize = 8;

/// The row of the largest boxes is rebuilt once it has this many more vacant slots than full ones. Every query tests
/// the vacant slots too, but a rebuild takes time in the size of the world.
pub const SPARE_GIANT_SLOTS: usize = 128;

// Which sizes share a tier

/// The smallest class of sizes ends at two to this power, in metres, which is about a micrometre. Smaller boxes are not
/// told apart. There are 63 classes, so a lower power would leave fewer for very large boxes.
pub const FINEST_GRADE: i32 = -20;

/// Up to this many boxes of smaller sizes join the tier above, and so does any one size with up to half as many. They
/// cost less to test there than a tier of their own would cost to visit. More would mean fewer tiers, and more false
/// candidates.
pub const HANDFUL: usize = 64;

/// A tier takes in a smaller size while those boxes together have at most this many times the volume of its largest
/// ones. A query must look as far as the largest could reach, so a higher limit means fewer tiers to visit, and more
/// false candidates in each.
pub const SMALLER_PER_LARGEST: usize = 64;

// Columns and leaves

/// Columns are widened until the average box is in one that holds this many. Fuller columns mean fewer hash lookups for
/// a query, and more leaves to filter.
pub const BOXES_PER_COLUMN: usize = 64;

/// Two neighbouring leaves become one when they hold no more than this many boxes, of the 32 that fit. More would keep
/// leaves fuller, but one box going to and fro could then split and merge them each time.
pub const MERGED_LEAF: u32 = 24;
