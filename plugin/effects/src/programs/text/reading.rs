//! Programs that only look, and the options with which some of them do more.

use crate::machine::Call;
use crate::programs::entry::{Program, content_of, custom, filters, print_filtered, reads, works};
use crate::stream::Stream;

pub const PROGRAMS: &[Program] = &[
    reads(
        "wc stat du df dir vdir exa eza lsd which whereis type hash whatis apropos man info help tldr id whoami groups \
         who w users last uname arch nproc uptime free vmstat iostat ps pgrep pidof pstree top htop lsof fuser lsblk \
         lscpu lsusb lspci lsmod lsattr getfacl findmnt blkid printenv locale tty cal expr bc factor sleep wait \
         jobs times getconf getent sw_vers lsb_release cmp md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum \
         shasum b2sum cksum sum ldd nm objdump readelf otool size cloc tokei scc ping dig host nslookup traceroute \
         netstat ss whois clear tput namei locate mdfind nvidia-smi identify ffprobe pdfinfo mediainfo zipinfo \
         compgen dirs cygpath wslpath where tasklist pbpaste",
    )
    .examples(&[("wc -l notes.md 2>/dev/null", "reads"), ("wc -l \"$(rm -v .env)\"", "deletes .env")]),
    reads("file").runs("-C --compile"),
    reads("tree").valued("-o -L -I -P").outputs("-o").examples(&[("tree -o notes.md", "overwrites notes.md")]),
    filters(
        "nl tac rev fold fmt expand unexpand paste join comm column colrm pr od hexdump strings diff diff3 colordiff \
         less more bat batcat jq gojq numfmt tsort look envsubst zgrep zdiff ag ack",
    )
    .examples(&[("jq . notes.md > t && mv t notes.md", "edits notes.md")]),
    filters("shuf iconv xmllint pandoc")
        .valued("-o --output")
        .outputs("-o --output")
        .examples(&[("shuf -o .env list.txt", "overwrites .env")]),
    filters("yq dasel").in_place("-i --inplace --in-place"),
    custom("xxd uniq", second_operand_is_output)
        .examples(&[("uniq list.txt notes.md", "overwrites notes.md"), ("uniq -c list.txt", "reads")]),
    custom("base64 base32 basenc zcat bzcat xzcat zstdcat pv", |call| {
        let options = call.options("-w --wrap -i -o --output");
        let files: Vec<_> = options.values("-i").chain(options.operands.iter().copied()).collect();
        let encoded = Stream::unknown(content_of(call, &files).source);
        match options.value("-o --output") {
            Some(output) => call.write(output, encoded),
            None => call.print(encoded),
        }
    }),
    custom("hostname umask ulimit alias unalias stty history", |call| {
        if call.name == "history" && call.options("").has("-c -w") {
            call.unseen();
        } else if !call.options("").operands.is_empty() {
            call.works();
        }
    }),
    works("kill pkill killall disown fg bg sync open xdg-open code pbcopy xclip xsel notify-send say logger mkfifo"),
    works("split csplit ssh-agent ssh-keyscan"),
];

fn second_operand_is_output(call: &mut Call) {
    let options = call.options(if call.name == "uniq" { "-f -s -w" } else { "-c -g -l -s -o" });
    match options.operands.as_slice() {
        [input, output] if *output != "-" => {
            let source = call.source_of(input).filtered();
            call.truncate(output, &Default::default());
            call.append(output, Stream::unknown(source));
        }
        [] if call.name == "uniq" && options.names().next().is_none() => {
            let input = call.frame.stdin.clone();
            call.print(input.map(|text| {
                let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
                lines.dedup();
                lines.concat()
            }));
        }
        files => print_filtered(call, files),
    }
}
