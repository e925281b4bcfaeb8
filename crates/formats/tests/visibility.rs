//! Portal files, and the visibility data of Quake levels.

use embrasure_formats::portal_file::PortalFile;
use embrasure_formats::quake_bsp::{ClusterVisibility, with_visibility};
use embrasure_formats::zero_runs;

const PORTAL: &str = "3 0 1 (0 0 0 ) (0 8.5 0 ) (0 0 8 )";

#[test]
fn each_kind_of_portal_file_gives_its_clusters() {
    for (text, expected) in [
        (format!("PRT1\r\n2\r\n1\r\n{PORTAL}\r\n"), &[0, 1][..]),
        (format!("PRT2\n3\n2\n1\n{PORTAL}\n0 2 -1\n1 -1\n"), &[0, 1, 0]),
        (format!("PRT1-AM\n2\n1\n3\n{PORTAL}\n0\n1\n0\n"), &[0, 1, 0]),
    ] {
        let file = PortalFile::parse(&text).unwrap();
        assert_eq!(
            (file.clusters, &file.cluster_of_leaf[..], file.portals[0].corners[1].y),
            (2, expected, 8.5)
        );
    }
    assert_eq!(
        PortalFile::parse(&format!("PRT1\n1\n1\n{PORTAL}")).unwrap_err().0,
        "line 4: expected a cluster below 1, found \"1\""
    );
}

#[test]
fn long_runs_of_zeros_survive_packing() {
    let (row, mut packed, mut back) =
        ([vec![0; 600], vec![7, 0, 9]].concat(), Vec::new(), vec![0; 603]);
    zero_runs::pack(&row, &mut packed);
    zero_runs::unpack(&packed, &mut back);
    assert_eq!((packed.len(), back), (10, row));
}

#[test]
fn new_visibility_keeps_the_bspx_lumps() {
    let words = |words: &[u32]| bytemuck::cast_slice::<_, u8>(words).to_vec();
    // A header, two leaves, and one extra lump.
    let mut spans = [[124, 0]; 15];
    spans[10] = [124, 56];
    let directory = [b"BSPX".to_vec(), words(&[1]), vec![b'X'; 24], words(&[220, 5])].concat();
    let old =
        [words(&[29]), words(spans.as_flattened()), vec![0; 56], directory, b"hello".to_vec()]
            .concat();

    let new =
        with_visibility(&old, &[ClusterVisibility { row: vec![1], ambient: [1, 2, 3, 4] }], &[0])
            .unwrap();
    let lump = |span_at: usize| {
        let [offset, length]: [u32; 2] = bytemuck::pod_read_unaligned(&new[span_at..][..8]);
        &new[offset as usize..][..length as usize]
    };
    assert_eq!((lump(4 + 4 * 8), &lump(4 + 10 * 8)[52..]), (&[1][..], &[1, 2, 3, 4][..]));
    assert_eq!((&new[184..188], lump(184 + 32)), (&b"BSPX"[..], &b"hello"[..]));
}
