//! Holds each query on triangles and meshes against a brute-force twin or a closed form.

mod at_rest;
mod deforming;
mod depth;
mod lasting;
mod partition;
mod rigid;
mod shapes;
mod straight;
mod twin;
