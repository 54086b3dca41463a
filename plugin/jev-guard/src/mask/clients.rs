//! The programs that take a password after a flag that does not say so.

/// How a password follows its flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// `-p x`
    Apart,
    /// `-px`
    Joined,
    /// `-u user:x`
    Login,
    /// `-U user%x`
    Samba,
}

pub type Flag = (&'static str, Form);

pub fn password_flags(program: &str) -> &'static [Flag] {
    use Form::*;
    match program {
        "curl" => &[("-u", Login), ("--user", Login), ("-U", Login), ("--proxy-user", Login)],
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlcheck" | "mysqlshow" | "mysqlpump"
        | "mysqlbinlog" | "mysqlsh" | "mariadb" | "mariadb-dump" | "mariadb-admin" | "7z" | "7za" | "rar" | "unrar" => {
            &[("-p", Joined)]
        }
        "sshpass" => &[("-p", Apart), ("-p", Joined)],
        // `login` is that of docker, az, oc and their like.
        "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport" | "mongoimport" | "cqlsh"
        | "cypher-shell" | "rabbitmqadmin" => &[("-p", Apart)],
        "sqlcmd" | "bcp" | "osql" | "isql" | "tsql" | "mssql-cli" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool"
        | "zip" | "unzip" => &[("-P", Apart), ("-P", Joined)],
        "redis-cli" | "valkey-cli" | "redis-benchmark" => &[("-a", Apart), ("--pass", Apart)],
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" | "ldappasswd" => &[("-w", Apart)],
        "openssl" => &[("-k", Apart), ("-pass", Apart), ("-passin", Apart), ("-passout", Apart)],
        "keytool" | "jarsigner" => &[("-storepass", Apart), ("-keypass", Apart)],
        "smbclient" | "rpcclient" => &[("-U", Samba), ("--user", Samba)],
        _ => &[],
    }
}
