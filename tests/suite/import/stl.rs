//! STL, binary and ASCII.

use grainwork::glam::Vec3;

use super::{as_users_save, assert_refused, assert_warnings, at_corners, load, load_mesh};

const FACET: &str =
    "facet normal 0 0 -1\nouter loop\nvertex 0 0 0\nvertex 1e0 0 0\nvertex 0 2.5 0\nendloop\nendfacet\n";

pub fn ascii(facets: usize) -> String {
    format!("solid a vertex\n{}endsolid a vertex\n", FACET.repeat(facets))
}

pub fn binary(claimed: u32, facets: usize) -> Vec<u8> {
    let floats = [0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 2.5, 0.0].map(f32::to_le_bytes);
    let facet = [floats.as_flattened(), &[0, 0]].concat();
    [format!("{:80}", "solid, but binary").as_bytes(), &claimed.to_le_bytes(), &facet.repeat(facets)].concat()
}

#[test]
fn binary_and_ascii_of_several_solids_agree() {
    let mesh = load_mesh("a.STL", binary(9000, 9000));
    assert_eq!(at_corners(&mesh, &mesh.positions), [Vec3::ZERO, Vec3::X, Vec3::Y * 2.5].repeat(9000));
    assert!(mesh.normals.is_empty());
    for form in as_users_save(&(ascii(8999) + &ascii(1))) {
        assert!(load_mesh("a.stl", form) == mesh);
    }
}

#[test]
fn bad_files_are_refused_with_place_and_cause() {
    assert_refused(load("a.stl", binary(u32::MAX, 2)), "header", "claims 4294967295 facets, but the file holds 2");
    assert_refused(load("a.stl", binary(0, 2)), "header", "claims 0 facets");
    assert_refused(load("a.stl", "facet"), "header", "too short");
    assert_refused(load("a.stl", ascii(0)), "whole file", "no triangles");
    assert_refused(load("a.stl", format!("solid\n{FACET}")), "line 9", "cut off");
    assert_refused(load("a.stl", ascii(1).replace("vertex 0 0 0\n", "")), "line 7", "3 vertices, not 2");
    assert_refused(load("a.stl", ascii(1).replace("2.5", "2,5")), "line 6", "decimal point");
    assert_refused(load("a.stl", ascii(1).replace("endfacet\n", "")), "line 8", "inside a facet");
    assert_warnings(&load("a.stl", binary(1, 2)).unwrap(), &["claims 1 facets"]);
}
