//! Infrastructure as code, Kubernetes, and virtual machines.

use super::services::{self, service};
use crate::machine::Call;
use crate::options::Options;
use crate::programs::entry::{Program, custom, reads};
use crate::programs::intent::is_rehearsal;
use crate::stream::Stream;
use crate::word::{Word, among};
use crate::{Hazard, Resource, bash};

pub const PROGRAMS: &[Program] = &[
    custom("terraform tofu terragrunt tflocal", terraform).examples(&[
        ("terraform -chdir=infra destroy", "!terraform-destroy"),
        ("terraform apply -auto-approve", "!terraform-destroy"),
        ("terragrunt run-all apply -destroy", "!terraform-destroy"),
        ("terraform plan -destroy", "reads"),
        ("terraform state rm aws_db_instance.main", "wipes remote aws_db_instance.main"),
        ("terraform apply tfplan", "unseen"),
    ]),
    service("pulumi cdk cdktf sam serverless sls sst")
        .wiping(Resource::Remote, "down")
        .examples(&[("pulumi destroy --yes --stack prod", "wipes remote prod"), ("cdk diff", "reads")]),
    custom("kubectl oc kubecolor", kubectl).examples(&[
        ("kubectl -n prod delete pvc data-0", "!kubectl-delete-ns; wipes remote pvc data-0"),
        ("kubectl delete deploy/api ns/staging", "!kubectl-delete-ns; wipes remote deploy/api ns/staging"),
        ("kubectl delete pod pv -n namespace", "!kubectl-delete; wipes remote pod pv"),
        ("kubectl delete ns staging --dry-run=client", "reads"),
        ("kubectl auth can-i delete pvc", "reads"),
        ("kubectl exec -it db-0 -c pg -- psql -c 'drop table a'", "!drop-database; wipes database a"),
        ("kubectl apply -f k8s", "works"),
    ]),
    service("helm helmfile skaffold").working("repo plugin dependency dep").examples(&[
        ("helm uninstall db -n prod", "wipes remote db"),
        ("helm uninstall db --dry-run", "reads"),
        ("helm repo remove bitnami", "works"),
    ]),
    reads("kubectx kubens stern kubeconform"),
    custom("minikube microk8s k3s k0s", distribution)
        .examples(&[("microk8s kubectl delete pv a", "!kubectl-delete-ns; wipes remote pv a")]),
    service("kind k3d kubeadm talosctl vagrant multipass limactl colima orb orbctl lxc incus qm pct")
        .examples(&[("vagrant destroy -f", "wipes remote vagrant"), ("vagrant up", "works")]),
    custom("virsh VBoxManage vboxmanage", crate::programs::unknown::play)
        .wiping(
            Resource::Volume,
            "undefine+--remove-all-storage undefine+--storage vol-delete vol-wipe pool-delete \
            snapshot-delete snapshot-revert unregistervm+--delete unregistervm+--delete-all closemedium+--delete",
        )
        // To libvirt, `destroy` means to switch off.
        .working("destroy start shutdown reboot startvm")
        .reading("list dominfo showvminfo"),
    custom("adb", android).examples(&[("adb -s pixel shell rm -r /sdcard/DCIM", "wipes remote device:/sdcard/DCIM")]),
    custom("ansible", ansible).examples(&[
        ("ansible web -m shell -a 'rm -r /srv/a'", "wipes remote web:/srv/a"),
        ("ansible web -m file -a 'path=/srv/a state=absent'", "wipes remote web:/srv/a"),
    ]),
];

fn terraform(call: &mut Call) {
    let options = Options::unclustered(call.args, "-var -var-file -target -out --terragrunt-working-dir --working-dir");
    let verb = options.operands.iter().find(|verb| !among("run run-all stack", verb)).map_or("", |verb| verb);
    let is_on = |flag: &str| call.args.iter().any(|arg| arg.trim_start_matches('-').trim_end_matches("=true") == flag);
    match verb.trim_end_matches("-all") {
        _ if is_rehearsal(call.args) => {}
        "destroy" => call.hazard(Hazard::TerraformDestroy),
        "apply" if is_on("destroy") || is_on("auto-approve") => call.hazard(Hazard::TerraformDestroy),
        // What it destroys is in the plan.
        "apply" => call.unseen(),
        "state" if options.operand(1) == "push" => call.destroys_unknown("terraform state"),
        "providers" | "graph" | "console" => {}
        _ => services::play(call),
    }
}

fn kubectl(call: &mut Call) {
    const VALUED: &str = "-n --namespace --context --kubeconfig --cluster --user --as -s --server --token -l --selector \
        -f --filename -k --kustomize -o --output -c --container --grace-period --timeout --field-selector --image";
    let options = call.options(VALUED);
    let (own, command) = options.operands.split_at(options.separator.unwrap_or(options.operands.len()));
    let Some((verb, names)) = own.split_first() else { return };
    match verb.text.as_str() {
        _ if is_rehearsal(call.args) => {}
        "delete" => delete(call, names, &options),
        "exec" | "rsh" | "run" | "debug" => {
            let Some((pod, rest)) = names.split_first() else { return };
            let command: Vec<Word> = rest.iter().chain(command).map(|word| (*word).clone()).collect();
            call.works();
            call.status = call.on_host(pod, |machine| machine.run(&command));
        }
        "cp" => super::containers::copy(call, names),
        "apply" if options.has("--prune") => call.hazard(Hazard::KubectlDelete),
        "replace" if options.has("--force") => call.hazard(Hazard::KubectlDelete),
        "drain" if options.has("--delete-emptydir-data --delete-local-data") => call.destroys_unknown("emptyDir"),
        verb if among(
            "get describe logs top explain diff auth api-resources api-versions cluster-info version events \
            kustomize wait",
            verb,
        ) => {}
        verb if among(
            "apply create patch replace label annotate scale rollout expose autoscale cordon uncordon drain \
            taint set edit config port-forward proxy",
            verb,
        ) =>
        {
            call.works()
        }
        _ => services::play(call),
    }
}

fn delete(call: &mut Call, names: &[&Word], options: &Options) {
    const HOLD_DATA: &str = "ns namespace project pv persistentvolume pvc persistentvolumeclaim";
    let typed = names.iter().filter_map(|name| Some(name.split_once('/')?.0));
    let mut kinds =
        names.first().into_iter().flat_map(|kinds| kinds.split(',')).chain(typed).map(str::to_ascii_lowercase);
    let holds_data = kinds.any(|kind| among(HOLD_DATA, &kind) || among(HOLD_DATA, kind.trim_end_matches('s')));
    call.hazard(if holds_data { Hazard::KubectlDeleteNs } else { Hazard::KubectlDelete });
    let manifests = options.values("-f --filename -k --kustomize");
    call.wipes(Resource::Remote, &Word::joined(names.iter().copied().chain(manifests), " "));
}

/// A small Kubernetes that brings its own `kubectl`.
fn distribution(call: &mut Call) {
    match call.args {
        [tool, rest @ ..] if among("kubectl helm helm3", tool) => {
            let rest = &rest[usize::from(rest.first().is_some_and(|first| first == "--"))..];
            call.forward(&[std::slice::from_ref(tool), rest].concat());
        }
        _ => services::play(call),
    }
}

fn android(call: &mut Call) {
    match Options::leading(call.args, "-s -t -H -P").1 {
        [verb, command @ ..] if verb == "shell" => {
            call.on_host("device", |machine| bash::run(machine, &Word::joined(command, " "), &[]));
        }
        _ => services::play(call),
    }
}

fn ansible(call: &mut Call) {
    let options = call.options("-m --module-name -a --args -i --inventory -u --user -l --limit -e");
    let module = options.value("-m --module-name").and_then(|module| module.rsplit('.').next()).unwrap_or("command");
    let (hosts, arguments) = (options.operand(0), options.value("-a --args").cloned().unwrap_or_default());
    let path = arguments.split_whitespace().find_map(|pair| pair.strip_prefix("path=").or(pair.strip_prefix("dest=")));
    match (module, path) {
        _ if options.has("-C --check --list-hosts") => {}
        ("ping" | "setup", _) => {}
        ("command" | "shell" | "raw", _) => drop(call.with_stdin(Stream::default(), |machine| {
            machine.on_host(hosts, |machine| bash::run(machine, &arguments, &[]))
        })),
        ("file", Some(path)) if arguments.contains("state=absent") => {
            call.on_host(hosts, |machine| machine.delete(&path.into(), true));
        }
        _ => call.unseen(),
    }
}
