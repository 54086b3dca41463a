//! The programs that take a password in a place that does not say so.

/// How a password follows its flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `-p x`
    Apart,
    /// `-px`
    Joined,
    /// `add_user name x`, with this many words in between.
    Later(usize),
    /// `-u user:x`, with this separator.
    Login(char),
    /// `user/x@db` or `user/x`
    Oracle,
    /// Only `user/x@db`, for a program whose name is also a common word.
    OracleAt,
}

/// An option or a subcommand, or [`OPERAND`].
pub type Flag = (&'static str, Form);

/// Stands for the program's first argument that is no option.
pub const OPERAND: &str = "";

pub fn password_flags(program: &str) -> &'static [Flag] {
    use Form::*;
    match program {
        "curl" => &[("-u", Login(':')), ("--user", Login(':')), ("-U", Login(':')), ("--proxy-user", Login(':'))],
        "http" | "https" | "xh" => &[("-a", Login(':')), ("--auth", Login(':'))],
        "lftp" => &[("-u", Login(','))],
        "smbclient" | "rpcclient" => &[("-U", Login('%')), ("--user", Login('%'))],
        "mysql" | "mysqldump" | "mysqlimport" | "mysqlcheck" | "mysqlshow" | "mysqlpump" | "mysqlbinlog"
        | "mysqlsh" | "mariadb" | "mariadb-dump" | "7z" | "7za" | "rar" | "unrar" => &[("-p", Joined)],
        "mysqladmin" | "mariadb-admin" => &[("-p", Joined), ("password", Apart)],
        "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport" | "mongoimport" => {
            &[("-p", Apart), ("-p", Joined)]
        }
        // `login` is that of docker, az, oc and their like.
        "login" | "cqlsh" | "cypher-shell" | "rabbitmqadmin" | "useradd" | "usermod" | "psexec" => &[("-p", Apart)],
        "sqlcmd" | "bcp" | "osql" | "isql" | "tsql" | "mssql-cli" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool"
        | "zip" | "unzip" => &[("-P", Apart), ("-P", Joined)],
        "sqlplus" | "SQLPLUS" | "sqlldr" | "expdp" | "impdp" | "dgmgrl" | "sqlcl" => {
            &[(OPERAND, Oracle), ("userid", Oracle), ("USERID", Oracle)]
        }
        "sql" | "exp" | "imp" => &[(OPERAND, OracleAt), ("userid", Oracle), ("USERID", Oracle)],
        // The statement of SQL*Plus and RMAN.
        "connect" | "CONNECT" | "conn" | "CONN" => &[(OPERAND, Oracle), ("target", Oracle), ("TARGET", Oracle)],
        "rman" | "RMAN" => &[
            ("target", Oracle),
            ("TARGET", Oracle),
            ("catalog", Oracle),
            ("CATALOG", Oracle),
            ("auxiliary", Oracle),
            ("AUXILIARY", Oracle),
        ],
        "db2" => &[("using", Apart), ("USING", Apart)],
        "redis-cli" | "valkey-cli" | "redis-benchmark" => {
            &[("-a", Apart), ("--pass", Apart), ("auth", Apart), ("AUTH", Apart)]
        }
        "rabbitmqctl" => &[("add_user", Later(1)), ("change_password", Later(1))],
        "ldapsearch"
        | "ldapadd"
        | "ldapmodify"
        | "ldapdelete"
        | "ldapwhoami"
        | "ldappasswd"
        | "add-generic-password"
        | "add-internet-password" => &[("-w", Apart)],
        "openssl" => &[("-k", Apart), ("-pass", Apart), ("-passin", Apart), ("-passout", Apart)],
        "keytool" | "jarsigner" => &[("-storepass", Apart), ("-keypass", Apart)],
        "ssh-keygen" => &[("-N", Apart), ("-P", Apart)],
        "htpasswd" => &[("-b", Later(2)), ("-bc", Later(2)), ("-cb", Later(2)), ("-nb", Later(1)), ("-nbB", Later(1))],
        "vault" => &[("login", Apart), ("unseal", Apart)],
        // gh's subcommand.
        "secret" => &[("--body", Apart), ("-b", Apart)],
        "mc" => &[("alias", Later(4))],
        // `machine` starts an entry of a .netrc.
        "nmcli" | "machine" => &[("password", Apart)],
        "net" => &[("user", Later(1))],
        "cmdkey" => &[("pass", Apart)],
        "ConvertTo-SecureString" => &[(OPERAND, Apart)],
        _ => &[],
    }
}

/// Whether a command reads a secret from its input.
pub fn reads_password(command: &str) -> bool {
    let has = |wanted: &[&str]| command.split_whitespace().any(|word| wanted.contains(&word));
    has(&["--password-stdin", "--with-token", "--passphrase-fd", "chpasswd", "kinit"])
        || has(&["sudo"]) && has(&["-S", "-kS"])
        || has(&["sudo", "passwd"]) && has(&["--stdin"])
}
