//! A sparse symmetric matrix of square blocks, and its Cholesky factor.
//!
//! Its nodes are bodies in the direct solve, and threes of rows in a mechanism. They are eliminated in order of least
//! degree, which leaves no fill in a chain or a tree, and little in a wall or a net. It is written out here since the order
//! of every sum must be fixed: a general library's kernels give other bits at other SIMD widths.

use fearless_simd::{Simd, SimdBase, f64x4};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// By columns.
pub(crate) type Block<const N: usize> = [[f64; N]; N];

pub(crate) fn identity<const N: usize>() -> Block<N> {
    std::array::from_fn(|j| std::array::from_fn(|i| f64::from(i == j)))
}

/// Which blocks the factor has. A matrix is a list of them: first the diagonal by place, and then those under it.
#[derive(Debug, Default)]
pub(crate) struct Pattern {
    /// Each node's place in the order of elimination.
    places: Vec<u32>,
    /// The blocks under the diagonal in column `j` are at `starts[j]..starts[j + 1]`, in order of row.
    starts: Vec<u32>,
    rows: Vec<u32>,
}

/// Working memory for finding a [`Pattern`].
#[derive(Default)]
pub(crate) struct Graph {
    /// The graph as elimination leaves it: each node's neighbours, in order.
    graph: Vec<Vec<u32>>,
    heap: BinaryHeap<Reverse<(usize, u32)>>,
    merged: Vec<u32>,
}

impl Pattern {
    /// Orders the nodes that `pairs` join. Returns the work of factoring in products of blocks, or as an error the work
    /// so far once that is over `budget`.
    pub fn arrange(
        &mut self,
        Graph { graph, heap, merged }: &mut Graph,
        nodes: usize,
        pairs: impl Iterator<Item = [u32; 2]>,
        budget: usize,
    ) -> Result<usize, usize> {
        let Self { places, starts, rows } = self;
        graph.resize_with(graph.len().max(nodes), Vec::new);
        graph[..nodes].iter_mut().for_each(Vec::clear);
        pairs.flat_map(|[a, b]| [[a, b], [b, a]]).for_each(|[from, to]| graph[from as usize].push(to));
        heap.clear();
        for (node, neighbours) in (0..).zip(&mut graph[..nodes]) {
            neighbours.sort_unstable();
            neighbours.dedup();
            heap.push(Reverse((neighbours.len(), node)));
        }
        places.clear();
        places.resize(nodes, u32::MAX);
        rows.clear();
        starts.clear();
        starts.push(0);

        let mut work = 0;
        while let Some(Reverse((degree, node))) = heap.pop() {
            if places[node as usize] != u32::MAX || graph[node as usize].len() != degree {
                continue;
            }
            // The nodes that are left are at least as joined as this one, and make a clique with it at the very least.
            let left = nodes - (starts.len() - 1);
            if work + (left - degree) * degree * degree / 2 + degree.pow(3) / 6 > budget {
                return Err(work);
            }
            work += degree * (degree + 1) / 2;
            places[node as usize] = starts.len() as u32 - 1;
            let clique = std::mem::take(&mut graph[node as usize]);
            for &other in &clique {
                union(&graph[other as usize], &clique, [node, other], merged);
                graph[other as usize].clone_from(merged);
                heap.push(Reverse((merged.len(), other)));
            }
            rows.extend(&clique);
            starts.push(rows.len() as u32);
            graph[node as usize] = clique;
        }
        rows.iter_mut().for_each(|row| *row = places[*row as usize]);
        starts.windows(2).for_each(|column| rows[column[0] as usize..column[1] as usize].sort_unstable());
        Ok(work)
    }

    #[inline]
    pub fn place(&self, node: u32) -> u32 {
        self.places[node as usize]
    }

    pub fn block_count(&self) -> usize {
        self.places.len() + self.rows.len()
    }

    #[inline(always)]
    fn column(&self, place: usize) -> std::ops::Range<usize> {
        self.starts[place] as usize..self.starts[place + 1] as usize
    }

    /// The row of each block under the diagonal in a column, and where that block is in the list.
    #[inline(always)]
    pub fn under(&self, place: usize) -> impl Iterator<Item = (usize, usize)> {
        self.column(place).map(|index| (self.rows[index] as usize, self.places.len() + index))
    }

    /// Where in the list the block at two places is, of which the row is not the earlier. The two must have been paired.
    #[inline(always)]
    pub fn block(&self, row: u32, column: u32) -> usize {
        if row == column {
            return row as usize;
        }
        let range = self.column(column as usize);
        self.places.len() + range.start + self.rows[range].partition_point(|&other| other < row)
    }

    /// Turns a matrix into its factor, whose diagonal blocks are lower triangular with their diagonals inverted.
    ///
    /// The matrix must be a diagonal one plus a semidefinite one. `floors` gives that diagonal at each place, which no pivot
    /// is under but by rounding, or `None` to leave the place out. Nearly all of the work is in [`subtract_product`].
    #[inline(always)]
    pub fn factor<const N: usize>(
        &self,
        blocks: &mut [Block<N>],
        floors: impl Fn(usize) -> Option<[f64; N]>,
        subtract_product: impl Fn(&mut Block<N>, &Block<N>, &Block<N>),
    ) {
        let (diagonal, under) = blocks.split_at_mut(self.places.len());
        for place in 0..diagonal.len() {
            let Some(floor) = floors(place) else { continue };
            let (range, pivot) = (self.column(place), &mut diagonal[place]);
            factor_block(pivot, floor);
            let (done, later) = under.split_at_mut(range.end);
            let (blocks, rows) = (&mut done[range.start..], &self.rows[range.clone()]);
            let is_used = |&row: &u32| floors(row as usize).is_some();
            rows.iter().zip(&mut *blocks).filter(|(row, _)| is_used(row)).for_each(|(_, block)| divide(block, pivot));
            for (first, (&column, right)) in rows.iter().zip(&*blocks).enumerate().filter(|(_, (row, _))| is_used(row))
            {
                subtract_product(&mut diagonal[column as usize], right, right);
                // The rest of this column's rows are among those of the column that it updates.
                let mut target = self.starts[column as usize] as usize;
                for (&row, left) in rows[first + 1..].iter().zip(&blocks[first + 1..]).filter(|(row, _)| is_used(row)) {
                    while self.rows[target] != row {
                        target += 1;
                    }
                    subtract_product(&mut later[target - range.end], left, right);
                }
            }
        }
    }

    /// Multiplies a row of blocks, by place, on the right by the inverse of the factor's transpose. Most are zero, and are
    /// `None`. Each that isn't is taken out, and handed to `visit` in order.
    pub fn divide_row<const N: usize>(
        &self,
        blocks: &[Block<N>],
        is_used: impl Fn(usize) -> bool,
        row: &mut [Option<Block<N>>],
        mut visit: impl FnMut(usize, Block<N>),
    ) {
        for place in 0..self.places.len() {
            let Some(mut own) = row[place].take() else { continue };
            divide(&mut own, &blocks[place]);
            for (later, index) in self.under(place).filter(|&(later, _)| is_used(later)) {
                subtract_product(row[later].get_or_insert([[0.0; N]; N]), &own, &blocks[index]);
            }
            visit(place, own);
        }
    }

    /// Multiplies a vector, by place, by the inverse of the matrix that was factored on the places that are used.
    #[inline(always)]
    pub fn solve<const N: usize>(&self, blocks: &[Block<N>], is_used: impl Fn(usize) -> bool, vector: &mut [[f64; N]]) {
        for (place, pivot) in blocks[..self.places.len()].iter().enumerate().filter(|&(place, _)| is_used(place)) {
            let mut own = vector[place];
            for j in 0..N {
                own[j] *= pivot[j][j];
                (j + 1..N).for_each(|i| own[i] -= pivot[j][i] * own[j]);
            }
            vector[place] = own;
            for (row, index) in self.under(place).filter(|&(row, _)| is_used(row)) {
                let (block, other) = (&blocks[index], &mut vector[row]);
                (0..N).for_each(|j| (0..N).for_each(|i| other[i] -= block[j][i] * own[j]));
            }
        }
        self.substitute_back(blocks, is_used, vector);
    }

    /// Multiplies a vector by the inverse of the factor's transpose.
    #[inline(always)]
    pub fn substitute_back<const N: usize>(
        &self,
        blocks: &[Block<N>],
        is_used: impl Fn(usize) -> bool,
        vector: &mut [[f64; N]],
    ) {
        for (place, pivot) in blocks[..self.places.len()].iter().enumerate().filter(|&(place, _)| is_used(place)).rev()
        {
            let mut own = vector[place];
            for (row, index) in self.under(place).filter(|&(row, _)| is_used(row)) {
                let (block, other) = (&blocks[index], &vector[row]);
                (0..N).for_each(|j| own[j] -= (0..N).map(|i| block[j][i] * other[i]).sum::<f64>());
            }
            for j in (0..N).rev() {
                own[j] = (own[j] - (j + 1..N).map(|i| pivot[j][i] * own[i]).sum::<f64>()) * pivot[j][j];
            }
            vector[place] = own;
        }
    }
}

/// Makes `merged` the union of two lists that are in order, without the two nodes that are `left_out`.
fn union(a: &[u32], b: &[u32], left_out: [u32; 2], merged: &mut Vec<u32>) {
    merged.clear();
    let (mut i, mut j) = (0, 0);
    while i < a.len() || j < b.len() {
        let [p, q] = [a.get(i), b.get(j)].map(|next| next.copied().unwrap_or(u32::MAX));
        (i, j) = (i + usize::from(p <= q), j + usize::from(q <= p));
        merged.extend(Some(p.min(q)).filter(|node| !left_out.contains(node)));
    }
}

#[inline(always)]
fn factor_block<const N: usize>(block: &mut Block<N>, floors: [f64; N]) {
    for j in 0..N {
        for k in 0..j {
            let (earlier, factor) = (block[k], block[k][j]);
            (j..N).for_each(|i| block[j][i] -= earlier[i] * factor);
        }
        let inverse = 1.0 / block[j][j].max(floors[j]).sqrt();
        (j + 1..N).for_each(|i| block[j][i] *= inverse);
        block[j][j] = inverse;
    }
}

/// Multiplies a block on the right by the inverse of a factored block's transpose.
#[inline(always)]
fn divide<const N: usize>(block: &mut Block<N>, pivot: &Block<N>) {
    for j in 0..N {
        let mut column = block[j];
        (0..j).for_each(|k| (0..N).for_each(|i| column[i] -= block[k][i] * pivot[k][j]));
        block[j] = column.map(|each| each * pivot[j][j]);
    }
}

/// Takes `left` times the transpose of `right` from a block.
#[inline(always)]
pub(crate) fn subtract_product<const N: usize>(block: &mut Block<N>, left: &Block<N>, right: &Block<N>) {
    for j in 0..N {
        let mut column = block[j];
        for k in 0..N {
            for i in 0..N {
                column[i] -= left[k][i] * right[k][j];
            }
        }
        block[j] = column;
    }
}

/// The same, with the same bits. Each column is two vectors, whose middle rows are worked out twice.
#[inline(always)]
pub(crate) fn subtract_wide_product<S: Simd>(simd: S, block: &mut Block<6>, left: &Block<6>, right: &Block<6>) {
    #[inline(always)]
    fn halves<S: Simd>(simd: S, column: &[f64; 6]) -> [f64x4<S>; 2] {
        [f64x4::from_slice(simd, &column[..4]), f64x4::from_slice(simd, &column[2..])]
    }
    let lefts = [
        halves(simd, &left[0]),
        halves(simd, &left[1]),
        halves(simd, &left[2]),
        halves(simd, &left[3]),
        halves(simd, &left[4]),
        halves(simd, &left[5]),
    ];
    for (j, column) in block.iter_mut().enumerate() {
        let [mut upper, mut lower] = halves(simd, column);
        for (left, right) in lefts.iter().zip(right) {
            (upper, lower) = (upper - left[0] * right[j], lower - left[1] * right[j]);
        }
        column[2..].copy_from_slice(&lower.to_array());
        column[..4].copy_from_slice(&upper.to_array());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_chain_has_no_fill_and_a_clique_is_refused() {
        let chain = (0..49).map(|link| [link * 13 % 50, (link + 1) * 13 % 50]);
        assert_eq!(Pattern::default().arrange(&mut Graph::default(), 53, chain, 100), Ok(49));
        let clique = (0..30).flat_map(|a| (0..a).map(move |b| [a, b]));
        assert!(Pattern::default().arrange(&mut Graph::default(), 30, clique, 1000).is_err());
    }

    #[test]
    fn solving_undoes_multiplying() {
        let pairs = [[0, 3], [3, 1], [1, 2], [2, 0], [4, 3], [4, 2], [5, 6], [7, 0], [7, 1]];
        let mut pattern = Pattern::default();
        pattern.arrange(&mut Graph::default(), 8, pairs.into_iter(), 1000).unwrap();
        let mut blocks = vec![[[0.0; 6]; 6]; pattern.block_count()];
        blocks[..8].fill(identity());
        let wanted: Vec<[f64; 6]> =
            (0..8).map(|body| std::array::from_fn(|i| ((body * 6 + i).pow(2) % 11) as f64 - 5.0)).collect();
        let mut vector = wanted.clone();
        for (index, pair) in pairs.into_iter().enumerate() {
            let mut places = pair.map(|body| pattern.place(body));
            places.sort_unstable();
            let row = |side: usize, i: usize| ((side * 6 + i + 3) * (index + 2) % 7) as f64 - 3.0;
            let along: f64 = (0..12).map(|i| row(i / 6, i % 6) * wanted[places[i / 6] as usize][i % 6]).sum();
            (0..12).for_each(|i| vector[places[i / 6] as usize][i % 6] += row(i / 6, i % 6) * along);
            for (p, q) in [(0, 0), (1, 0), (1, 1)] {
                let block = &mut blocks[pattern.block(places[p], places[q])];
                (0..36).for_each(|k| block[k / 6][k % 6] += row(p, k % 6) * row(q, k / 6));
            }
        }
        pattern.factor(&mut blocks, |_| Some([1.0; 6]), subtract_product);
        pattern.solve(&blocks, |_| true, &mut vector);
        assert!(
            vector
                .as_flattened()
                .iter()
                .zip(wanted.as_flattened())
                .all(|(found, wanted)| (found - wanted).abs() < 1e-10)
        );
    }
}
