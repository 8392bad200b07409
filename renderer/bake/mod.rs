//! Turns a mesh into a cluster DAG in pages.
