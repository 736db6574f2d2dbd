//! A symmetric matrix with six rows for each body, of which only a narrow band is not zero, and its Cholesky factor.

/// Stands for a body that doesn't move, and so has no rows.
pub(crate) const STILL: u32 = u32::MAX;

#[derive(Default)]
pub(crate) struct Envelope {
    /// Each body's neighbours are `neighbours[ends[body]..ends[body + 1]]`.
    ends: Vec<u32>,
    neighbours: Vec<u32>,
    order: Vec<u32>,
    /// Each body's place in the matrix.
    places: Vec<u32>,
    /// By place: the least place that it is joined to.
    reaches: Vec<u32>,
    /// Each row's first column, and where that is in `values`. A row ends at the diagonal.
    rows: Vec<(usize, usize)>,
    values: Vec<f64>,
}

impl Envelope {
    /// Orders the bodies so that those which are joined are close, by the reverse of Cuthill and McKee's method.
    /// Returns the work of factoring, in products of blocks.
    pub fn arrange(&mut self, bodies: usize, pairs: &[[u32; 2]]) -> usize {
        self.ends.clear();
        self.ends.resize(bodies + 2, 0);
        pairs.as_flattened().iter().for_each(|&body| self.ends[body as usize + 2] += 1);
        (2..bodies + 2).for_each(|body| self.ends[body] += self.ends[body - 1]);
        self.neighbours.resize(2 * pairs.len(), 0);
        for [from, to] in pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            self.neighbours[self.ends[from as usize + 1] as usize] = to;
            self.ends[from as usize + 1] += 1;
        }

        self.order.clear();
        self.places.clear();
        self.places.resize(bodies, STILL);
        for body in 0..bodies as u32 {
            if self.places[body as usize] == STILL {
                // The last body that a search reaches is at one end of its island.
                let before = self.order.len();
                let end = self.search_from(body);
                self.order.drain(before..).for_each(|body| self.places[body as usize] = STILL);
                self.search_from(end);
            }
        }
        self.places.iter_mut().for_each(|place| *place = bodies as u32 - 1 - *place);
        self.reaches.clear();
        self.reaches.extend(0..bodies as u32);
        for [a, b] in pairs.iter().map(|pair| pair.map(|body| self.places[body as usize])) {
            self.reaches[a.max(b) as usize] = self.reaches[a.max(b) as usize].min(a.min(b));
        }
        (0..).zip(&self.reaches).map(|(place, &reach)| (place - reach as usize).pow(2)).sum()
    }

    /// Gives places to an island's bodies, breadth first, and returns the last.
    fn search_from(&mut self, mut body: u32) -> u32 {
        let mut next = self.order.len();
        self.places[body as usize] = next as u32;
        self.order.push(body);
        while let Some(&reached) = self.order.get(next) {
            (body, next) = (reached, next + 1);
            for &other in &self.neighbours[self.ends[body as usize] as usize..self.ends[body as usize + 1] as usize] {
                if self.places[other as usize] == STILL {
                    self.places[other as usize] = self.order.len() as u32;
                    self.order.push(other);
                }
            }
        }
        body
    }

    pub fn place(&self, body: u32) -> u32 {
        self.places.get(body as usize).copied().unwrap_or(STILL)
    }

    pub fn set_identity(&mut self) {
        self.rows.clear();
        self.values.clear();
        for row in 0..6 * self.reaches.len() {
            let first = 6 * self.reaches[row / 6] as usize;
            self.rows.push((first, self.values.len()));
            self.values.extend(std::iter::repeat_n(0.0, row - first).chain([1.0]));
        }
    }

    /// Adds the lower half of a matrix for the bodies at two places, of which the second is the later.
    pub fn add(&mut self, places: [u32; 2], matrix: &[[f64; 12]; 12]) {
        for (row_side, column_side) in [(0, 0), (1, 0), (1, 1)] {
            if places[row_side] != STILL && places[column_side] != STILL {
                for i in 0..6 {
                    let (first, start) = self.rows[6 * places[row_side] as usize + i];
                    let values = &mut self.values[start + 6 * places[column_side] as usize - first..];
                    let added =
                        &matrix[6 * row_side + i][6 * column_side..][..if row_side == column_side { i + 1 } else { 6 }];
                    values.iter_mut().zip(added).for_each(|(value, added)| *value += added);
                }
            }
        }
    }

    /// Turns the matrix into its factor, with each diagonal inverted. Its pivots must be at least 1, as they are for
    /// the identity plus a semidefinite matrix.
    pub fn factor(&mut self) {
        for (row, &(first, start)) in self.rows.iter().enumerate() {
            let (done, rest) = self.values.split_at_mut(start);
            let own = &mut rest[..=row - first];
            for column in first..row {
                let (other_first, other_start) = self.rows[column];
                let (other, shared) = (&done[other_start..][..=column - other_first], first.max(other_first));
                let taken = dot(&own[shared - first..column - first], &other[shared - other_first..]);
                own[column - first] = (own[column - first] - taken) * other[column - other_first];
            }
            own[row - first] = 1.0 / (own[row - first] - dot(&own[..row - first], own)).max(1.0).sqrt();
        }
    }

    /// Multiplies a vector by the inverse of the matrix that was factored.
    pub fn solve(&self, vector: &mut [f64]) {
        let row_of = |row: usize| (self.rows[row].0, &self.values[self.rows[row].1..][..=row - self.rows[row].0]);
        for row in 0..self.rows.len() {
            let (first, values) = row_of(row);
            vector[row] = (vector[row] - dot(&vector[first..row], values)) * values[row - first];
        }
        for row in (0..self.rows.len()).rev() {
            let (first, values) = row_of(row);
            vector[row] *= values[row - first];
            let known = vector[row];
            vector[first..row].iter_mut().zip(values).for_each(|(each, value)| *each -= value * known);
        }
    }
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shuffled_chain_is_put_in_line() {
        let pairs: Vec<_> = (0..49).map(|link| [link * 13 % 50, (link + 1) * 13 % 50]).collect();
        assert_eq!(Envelope::default().arrange(53, &pairs[..]), 49);
    }

    #[test]
    fn solving_undoes_multiplying() {
        let (pairs, mut envelope) = ([[0, 3], [3, 1], [1, 0], [4, 3], [5, 6]], Envelope::default());
        envelope.arrange(7, &pairs);
        envelope.set_identity();
        let wanted: Vec<f64> = (0..42).map(|i| f64::from(i * i % 11) - 5.0).collect();
        let mut vector = wanted.clone();
        for (index, pair) in pairs.into_iter().enumerate() {
            let mut places = pair.map(|body| envelope.place(body));
            places.sort_unstable();
            let row: [f64; 12] = std::array::from_fn(|i| ((i + 3) * (index + 2) % 7) as f64 - 3.0);
            envelope.add(places, &row.map(|each| row.map(|other| each * other)));
            let at = |i: usize| 6 * places[i / 6] as usize + i % 6;
            let along: f64 = (0..12).map(|i| row[i] * wanted[at(i)]).sum();
            (0..12).for_each(|i| vector[at(i)] += row[i] * along);
        }
        envelope.factor();
        envelope.solve(&mut vector);
        assert!(vector.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-10));
    }
}
