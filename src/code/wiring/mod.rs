//! The mechanisms that frameworks have in common, each written once. A framework supplies only its policy.

pub mod annotations;
pub mod callbacks;
pub mod container;
pub mod documents;
pub mod grpc;
pub mod health;
pub mod implementations;
pub mod openapi;
pub mod queries;
pub mod routes;
pub mod settings;
