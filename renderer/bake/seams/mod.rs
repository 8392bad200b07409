//! Keeps a mesh shut under a material that moves it, by giving each place and each edge one set of inputs.
//!
//! Every vertex votes on its place and every triangle on its edges, and a cluster stores where it was outvoted. The
//! source's clusters vote all together. A group's parents vote among themselves, but are bound by what their children
//! had on the group's border, which is all that they can share with any other cluster.

mod vote;

use rayon::prelude::*;

use self::vote::{FACING, FREED, LOCKED, Vote, elect, seams_of, settled_votes, votes_of};
use super::cells::Buckets;
use super::patch::{LooseCluster, Streams};
use super::shelf::ShelvedCluster;
use super::weld::{edges, hash};
use crate::Result;
use crate::scratch::Scratch;

/// How many clusters' worth of votes one thread counts at a time.
const BUCKET_CLUSTERS: usize = 128;

/// Gives the source's clusters their seams, if the mesh closes any.
pub fn close_source(clusters: &mut [ShelvedCluster], streams: Streams, scratch: &Scratch) -> Result<()> {
    if streams.shared_uv_exponents.is_none() {
        return Ok(());
    }
    let bucket_count = clusters.len().div_ceil(BUCKET_CLUSTERS);
    let by_place = Buckets::new(clusters.len(), bucket_count, scratch, |indices, entries| {
        for index in indices {
            let cluster = clusters[index].load(streams)?;
            let votes = (0..).zip(votes_of(&cluster, streams)).zip(lie_within(&cluster, cluster.rim));
            entries.extend(votes.filter(|&(_, is_on_rim)| is_on_rim).map(|((number, vote), _)| {
                let bucket = (hash(vote.ends[0]) >> 32) % bucket_count as u64;
                (bucket as u32, vote.cast_by(index as u32, number))
            }));
        }
        Ok(())
    })?;
    let by_cluster = Buckets::new(bucket_count, bucket_count, scratch, |buckets, entries| {
        for bucket in buckets {
            let mut votes = by_place.get(bucket)?;
            elect(&mut votes);
            entries.extend(votes.into_iter().map(|vote| (vote.cluster / BUCKET_CLUSTERS as u32, vote)));
        }
        Ok(())
    })?;
    drop(by_place);

    clusters.par_chunks_mut(BUCKET_CLUSTERS).enumerate().try_for_each(|(bucket, clusters)| {
        let mut elected = by_cluster.get(bucket)?;
        elected.sort_unstable_by_key(|vote| vote.cluster);
        let mut elected = elected.into_iter().peekable();
        for (index, shelved) in ((bucket * BUCKET_CLUSTERS) as u32..).zip(clusters) {
            let cluster = shelved.load(streams)?;
            let mut votes = votes_of(&cluster, streams);
            elect(&mut votes);
            while let Some(vote) = elected.next_if(|vote| vote.cluster == index) {
                votes[vote.index as usize] = vote;
            }
            let seams = seams_of(&cluster, &votes, streams);
            *shelved = ShelvedCluster::new(LooseCluster { seams, ..cluster }, streams, scratch)?;
        }
        Ok(())
    })
}

/// Gives seams to the `parents` that stand for `children`, if the mesh closes any.
pub fn close_parents(children: &[LooseCluster], parents: &mut [LooseCluster], streams: Streams) {
    if streams.shared_uv_exponents.is_none() {
        return;
    }
    let mut votes: Vec<Vote> = parents.iter().flat_map(|parent| votes_of(parent, streams)).collect();
    let mut border = Vec::new();
    for child in children {
        for (mut vote, is_locked) in settled_votes(child, streams).into_iter().zip(lie_within(child, child.locked)) {
            vote.rank = if is_locked { LOCKED } else { FREED };
            match vote.sense {
                0 => votes.push(vote),
                _ => border.extend(is_locked.then_some(vote)),
            }
        }
    }
    // Two groups may each have made an edge between the same locked points, with other values. Those that the children
    // do not pair up among themselves face a neighbour.
    let key = |vote: &Vote| (vote.ends.map(|end| end.to_array()), vote.values);
    border.sort_unstable_by_key(key);
    for alike in border.chunk_by_mut(|a, b| key(a) == key(b)) {
        if alike.iter().map(|vote| vote.sense).sum::<i32>() != 0 {
            alike[0].rank = FACING;
        }
        votes.push(alike[0]);
    }
    elect(&mut votes);

    let mut rest = &votes[..];
    for parent in parents {
        let own;
        (own, rest) = rest.split_at(parent.positions.len() + 3 * parent.triangles.len());
        parent.seams = seams_of(parent, own, streams);
    }
}

/// For each of a cluster's votes, whether its ends are among the vertices in `mask`.
fn lie_within(cluster: &LooseCluster, mask: u128) -> impl Iterator<Item = bool> {
    let has = move |vertex: u8| mask >> vertex & 1 == 1;
    let of_edges = cluster.triangles.iter().flat_map(move |&corners| edges(corners).map(|(a, b)| has(a) && has(b)));
    (0..cluster.positions.len() as u8).map(has).chain(of_edges)
}
