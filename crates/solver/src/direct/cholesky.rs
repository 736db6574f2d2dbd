//! A sparse symmetric matrix with a 6 by 6 block for each body and each pair of bodies, and its Cholesky factor.
//!
//! The bodies are eliminated in order of least degree, which leaves no fill in a chain or a tree, and little in a wall or
//! a net. It is written out here since the order of every sum must be fixed: a general library's kernels give other bits
//! at other SIMD widths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// By columns.
pub(super) type Block = [[f64; 6]; 6];

#[derive(Default)]
pub(super) struct Cholesky {
    /// Each body's place in the order of elimination.
    places: Vec<u32>,
    /// The blocks under the diagonal in column `j` are at `starts[j]..starts[j + 1]`, in order of row.
    starts: Vec<u32>,
    rows: Vec<u32>,
    under: Vec<Block>,
    /// Once it is factored, each is lower triangular with its diagonal inverted.
    diagonal: Vec<Block>,
    /// The graph as elimination leaves it: each body's neighbours, in order.
    graph: Vec<Vec<u32>>,
    heap: BinaryHeap<Reverse<(usize, u32)>>,
    merged: Vec<u32>,
}

impl Cholesky {
    /// Orders the bodies that `pairs` join. Returns the work of factoring in products of blocks, or as an error the work
    /// so far once that is over `budget`.
    pub fn arrange(
        &mut self,
        bodies: usize,
        pairs: impl Iterator<Item = [u32; 2]>,
        budget: usize,
    ) -> Result<usize, usize> {
        let Self { places, starts, rows, graph, heap, merged, .. } = self;
        graph.resize_with(graph.len().max(bodies), Vec::new);
        graph[..bodies].iter_mut().for_each(Vec::clear);
        pairs.flat_map(|[a, b]| [[a, b], [b, a]]).for_each(|[from, to]| graph[from as usize].push(to));
        heap.clear();
        for (body, neighbours) in (0..).zip(&mut graph[..bodies]) {
            neighbours.sort_unstable();
            neighbours.dedup();
            heap.push(Reverse((neighbours.len(), body)));
        }
        places.clear();
        places.resize(bodies, u32::MAX);
        rows.clear();
        starts.clear();
        starts.push(0);

        let mut work = 0;
        while let Some(Reverse((degree, body))) = heap.pop() {
            if places[body as usize] != u32::MAX || graph[body as usize].len() != degree {
                continue;
            }
            // The bodies that are left are at least as joined as this one, and make a clique with it at the very least.
            let left = bodies - (starts.len() - 1);
            if work + (left - degree) * degree * degree / 2 + degree.pow(3) / 6 > budget {
                return Err(work);
            }
            work += degree * (degree + 1) / 2;
            places[body as usize] = starts.len() as u32 - 1;
            let clique = std::mem::take(&mut graph[body as usize]);
            for &other in &clique {
                union(&graph[other as usize], &clique, [body, other], merged);
                graph[other as usize].clone_from(merged);
                heap.push(Reverse((merged.len(), other)));
            }
            rows.extend(&clique);
            starts.push(rows.len() as u32);
            graph[body as usize] = clique;
        }
        rows.iter_mut().for_each(|row| *row = places[*row as usize]);
        starts.windows(2).for_each(|column| rows[column[0] as usize..column[1] as usize].sort_unstable());
        Ok(work)
    }

    #[inline]
    pub fn place(&self, body: u32) -> u32 {
        self.places[body as usize]
    }

    #[inline(always)]
    fn column(&self, place: usize) -> std::ops::Range<usize> {
        self.starts[place] as usize..self.starts[place + 1] as usize
    }

    pub fn set_identity(&mut self) {
        self.under.clear();
        self.under.resize(self.rows.len(), Block::default());
        self.diagonal.clear();
        self.diagonal.resize(self.places.len(), std::array::from_fn(|j| std::array::from_fn(|i| f64::from(i == j))));
    }

    /// The block at two places, of which the row is not the earlier. The two must have been paired.
    #[inline(always)]
    pub fn block_mut(&mut self, row: u32, column: u32) -> &mut Block {
        if row == column {
            return &mut self.diagonal[row as usize];
        }
        let range = self.column(column as usize);
        &mut self.under[range.start + self.rows[range].partition_point(|&other| other < row)]
    }

    /// Turns the matrix into its factor. Its pivots must be at least 1, as they are for the identity plus a semidefinite
    /// matrix.
    #[inline(always)]
    pub fn factor(&mut self) {
        for place in 0..self.diagonal.len() {
            let (range, pivot) = (self.column(place), &mut self.diagonal[place]);
            factor_block(pivot);
            let (done, later) = self.under.split_at_mut(range.end);
            done[range.start..].iter_mut().for_each(|block| divide(block, pivot));
            let (blocks, rows) = (&done[range.start..], &self.rows[range.clone()]);
            for (first, (&column, right)) in rows.iter().zip(blocks).enumerate() {
                subtract_product(&mut self.diagonal[column as usize], right, right);
                // The rest of this column's rows are among those of the column that it updates.
                let mut target = self.starts[column as usize] as usize;
                for (&row, left) in rows[first + 1..].iter().zip(&blocks[first + 1..]) {
                    while self.rows[target] != row {
                        target += 1;
                    }
                    subtract_product(&mut later[target - range.end], left, right);
                }
            }
        }
    }

    /// Multiplies a vector, by place, by the inverse of the matrix that was factored.
    #[inline(always)]
    pub fn solve(&self, vector: &mut [[f64; 6]]) {
        for (place, pivot) in self.diagonal.iter().enumerate() {
            let mut own = vector[place];
            for j in 0..6 {
                own[j] *= pivot[j][j];
                (j + 1..6).for_each(|i| own[i] -= pivot[j][i] * own[j]);
            }
            vector[place] = own;
            for index in self.column(place) {
                let (block, other) = (&self.under[index], &mut vector[self.rows[index] as usize]);
                (0..6).for_each(|j| (0..6).for_each(|i| other[i] -= block[j][i] * own[j]));
            }
        }
        for (place, pivot) in self.diagonal.iter().enumerate().rev() {
            let mut own = vector[place];
            for index in self.column(place) {
                let (block, other) = (&self.under[index], &vector[self.rows[index] as usize]);
                (0..6).for_each(|j| own[j] -= (0..6).map(|i| block[j][i] * other[i]).sum::<f64>());
            }
            for j in (0..6).rev() {
                own[j] = (own[j] - (j + 1..6).map(|i| pivot[j][i] * own[i]).sum::<f64>()) * pivot[j][j];
            }
            vector[place] = own;
        }
    }
}

/// Makes `merged` the union of two lists that are in order, without the two bodies that are `left_out`.
fn union(a: &[u32], b: &[u32], left_out: [u32; 2], merged: &mut Vec<u32>) {
    merged.clear();
    let (mut i, mut j) = (0, 0);
    while i < a.len() || j < b.len() {
        let [p, q] = [a.get(i), b.get(j)].map(|next| next.copied().unwrap_or(u32::MAX));
        (i, j) = (i + usize::from(p <= q), j + usize::from(q <= p));
        merged.extend(Some(p.min(q)).filter(|body| !left_out.contains(body)));
    }
}

#[inline(always)]
fn factor_block(block: &mut Block) {
    for j in 0..6 {
        for k in 0..j {
            let (earlier, factor) = (block[k], block[k][j]);
            (j..6).for_each(|i| block[j][i] -= earlier[i] * factor);
        }
        let inverse = 1.0 / block[j][j].max(1.0).sqrt();
        (j + 1..6).for_each(|i| block[j][i] *= inverse);
        block[j][j] = inverse;
    }
}

/// Multiplies a block on the right by the inverse of a factored block's transpose.
#[inline(always)]
fn divide(block: &mut Block, pivot: &Block) {
    for j in 0..6 {
        let mut column = block[j];
        (0..j).for_each(|k| (0..6).for_each(|i| column[i] -= block[k][i] * pivot[k][j]));
        block[j] = column.map(|each| each * pivot[j][j]);
    }
}

/// Takes `left` times the transpose of `right` from a block.
#[inline(always)]
fn subtract_product(block: &mut Block, left: &Block, right: &Block) {
    for j in 0..6 {
        let mut column = block[j];
        for k in 0..6 {
            for i in 0..6 {
                column[i] -= left[k][i] * right[k][j];
            }
        }
        block[j] = column;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_chain_has_no_fill_and_a_clique_is_refused() {
        let chain = (0..49).map(|link| [link * 13 % 50, (link + 1) * 13 % 50]);
        assert_eq!(Cholesky::default().arrange(53, chain, 100), Ok(49));
        let clique = (0..30).flat_map(|a| (0..a).map(move |b| [a, b]));
        assert!(Cholesky::default().arrange(30, clique, 1000).is_err());
    }

    #[test]
    fn solving_undoes_multiplying() {
        let pairs = [[0, 3], [3, 1], [1, 2], [2, 0], [4, 3], [4, 2], [5, 6], [7, 0], [7, 1]];
        let mut matrix = Cholesky::default();
        matrix.arrange(8, pairs.into_iter(), 1000).unwrap();
        matrix.set_identity();
        let wanted: Vec<[f64; 6]> =
            (0..8).map(|body| std::array::from_fn(|i| ((body * 6 + i).pow(2) % 11) as f64 - 5.0)).collect();
        let mut vector = wanted.clone();
        for (index, pair) in pairs.into_iter().enumerate() {
            let mut places = pair.map(|body| matrix.place(body));
            places.sort_unstable();
            let row = |side: usize, i: usize| ((side * 6 + i + 3) * (index + 2) % 7) as f64 - 3.0;
            let along: f64 = (0..12).map(|i| row(i / 6, i % 6) * wanted[places[i / 6] as usize][i % 6]).sum();
            (0..12).for_each(|i| vector[places[i / 6] as usize][i % 6] += row(i / 6, i % 6) * along);
            for (p, q) in [(0, 0), (1, 0), (1, 1)] {
                let block = matrix.block_mut(places[p], places[q]);
                (0..36).for_each(|k| block[k / 6][k % 6] += row(p, k % 6) * row(q, k / 6));
            }
        }
        matrix.factor();
        matrix.solve(&mut vector);
        assert!(
            vector
                .as_flattened()
                .iter()
                .zip(wanted.as_flattened())
                .all(|(found, wanted)| (found - wanted).abs() < 1e-10)
        );
    }
}
