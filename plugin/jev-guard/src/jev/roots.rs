//! The certificate authorities that we trust besides the built-in ones: the system's, and those that variables name.
//!
//! DSH refuses a project's `.env` that sets one of these variables, so they are the user's own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use messages::{Lang, jev as say};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls_native_certs::{load_certs_from_paths, load_native_certs};
use serde::Serialize;

const FILE_VARIABLES: [&str; 2] = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"];
const FOLDERS_VARIABLE: &str = "SSL_CERT_DIR";

type Certificates = Vec<CertificateDer<'static>>;

#[derive(Clone)]
pub struct Roots {
    /// Each file or folder, with the variable that names it.
    named: Vec<(&'static str, PathBuf)>,
}

/// A file or folder that gave no certificate.
#[derive(Clone, Debug, Serialize)]
pub struct Unusable {
    variable: &'static str,
    path: PathBuf,
    /// `None` if it could be read.
    error: Option<String>,
}

impl Roots {
    /// Opens nothing.
    pub(crate) fn new(variables: &BTreeMap<String, String>) -> Self {
        let mut named = Vec::new();
        for variable in FILE_VARIABLES {
            if let Some(file) = variables.get(variable) {
                named.push((variable, PathBuf::from(file)));
            }
        }
        if let Some(folders) = variables.get(FOLDERS_VARIABLE) {
            named.extend(env::split_paths(folders).map(|folder| (FOLDERS_VARIABLE, folder)));
        }
        named.retain(|(_, path)| !path.as_os_str().is_empty());
        Self { named }
    }

    /// Whatever is unusable takes nothing from the rest.
    pub(super) fn load(&self) -> (Certificates, Vec<Unusable>) {
        let (mut certificates, unusable) = self.load_named();
        certificates.extend(load_native_certs().certs);
        // With `SSL_CERT_FILE` or `SSL_CERT_DIR` set, even to nothing useful, that call passed over the system's folders.
        if self.named.iter().any(|(variable, _)| variable.starts_with("SSL_")) {
            for folder in openssl_probe::candidate_cert_dirs() {
                certificates.extend(load_certs_from_paths(None, Some(folder)).certs);
            }
        }
        certificates.sort_unstable_by(|left, right| left[..].cmp(&right[..]));
        certificates.dedup();
        certificates.retain(is_usable);
        (certificates, unusable)
    }

    pub(crate) fn unusable(&self) -> Vec<Unusable> {
        self.load_named().1
    }

    fn load_named(&self) -> (Certificates, Vec<Unusable>) {
        let (mut certificates, mut unusable) = (Vec::new(), Vec::new());
        for (variable, path) in &self.named {
            let read = if *variable == FOLDERS_VARIABLE { read_folder(path) } else { read_file(path) };
            match read {
                Ok(found) if found.iter().any(is_usable) => certificates.extend(found),
                Ok(_) => unusable.push(Unusable { variable, path: path.clone(), error: None }),
                Err(error) => unusable.push(Unusable { variable, path: path.clone(), error: Some(error.to_string()) }),
            }
        }
        (certificates, unusable)
    }
}

impl Unusable {
    pub fn text(&self, lang: Lang) -> String {
        match &self.error {
            Some(error) => say::roots_unreadable(lang, self.variable, self.path.display(), error),
            None => say::roots_empty(lang, self.variable, self.path.display()),
        }
    }
}

fn read_file(file: &Path) -> std::io::Result<Certificates> {
    Ok(CertificateDer::pem_slice_iter(storage::read_state(file)?.as_bytes()).flatten().collect())
}

fn read_folder(folder: &Path) -> std::io::Result<Certificates> {
    fs::read_dir(folder)?;
    Ok(load_certs_from_paths(None, Some(folder)).certs)
}

/// One certificate that does not parse would keep the client from being built.
fn is_usable(certificate: &CertificateDer<'_>) -> bool {
    RootCertStore::empty().add(certificate.clone()).is_ok()
}
