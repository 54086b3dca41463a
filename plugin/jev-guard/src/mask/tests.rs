use super::*;

/// Made-up key material. It is joined to its prefix at run time, so that no scanner takes this file for a leak.
const BODY: &str = "Zq7Lm2Xv9Rt4Kp8Wn3Hs6Jd1Fb5Gc0YaUe7T";

#[test]
fn a_vendors_key_keeps_only_its_ends() {
    for prefix in ["apikey_", "sk-", "sk-ant-api03-", "SK_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "tvly-"] {
        assert_eq!(mask(&format!("run {prefix}{BODY} now")), format!("run {}****Ue7T now", &prefix[..3]));
    }
    for prefix in ["AKIA", "AIza", "npm_", "hf_", "as_sk_"] {
        assert_eq!(mask(&format!(r"printf 'a\n{prefix}{BODY}'")), format!(r"printf 'a\n{}****Ue7T'", &prefix[..3]));
    }
    assert_eq!(mask(&format!("echo eyJhbGciOiJIUzI1NiJ9.{BODY}.{BODY} x")), "echo eyJ**** x");
}

#[test]
fn a_value_is_hidden_by_what_stands_before_it() {
    for template in [
        "git clone https://me:§@host/repo.git",
        "redis-cli -u redis://:§@host:6379 ping",
        "PGPASSWORD=§ psql -c 'select 1'",
        "export AWS_SECRET_ACCESS_KEY=\"§\"; deploy",
        "STRIPE_KEY='§' node pay.js",
        "$env:DB_PASS = '§'",
        "aws configure set aws_secret_access_key §",
        "npm config set //host/:_authToken=§",
        "tool --password § --verbose",
        "tool --api-key=§",
        "Connect-Db -Password \"§\"",
        "curl -H 'Authorization: Bearer §' https://host",
        "curl -H \"Authorization: Basic §\" -H \"X-Api-Key: §\" https://host",
        "curl -u admin:§ https://host",
        "curl 'https://host/?access_token=§&page=2'",
        r#"curl -d '{"user": "a", "password": "§"}' https://host"#,
        r#"curl -d "{\"client_secret\":\"§\"}" https://host"#,
        "mysql -u root \\\n  -p§ app",
        "mysql -p'§' app",
        "sshpass -p § ssh -p 22 host",
        "docker login -u me -p § registry",
        "redis-cli -a § ping",
        "psql -c \"ALTER USER app PASSWORD '§'\"",
        "mysql -e \"CREATE USER a IDENTIFIED BY '§'\"",
        "cat > c.yml <<EOF\npassword: §\nuser: a\nEOF",
        "os.environ['API_TOKEN'] = '§'",
        "sqlcmd 'Server=a;Pwd=§;Database=b'",
        "SECRET_KEY_BASE=§ GITHUB_TOKEN_CI='§' DB_PASSWORD2=§ STRIPE_KEY_LIVE=§ API_KEYS=§ rails s",
        "secret_key_base: §\n{\"passwordProd\":\"§\"}",
        "psql -c \"alter user app with password '§'\"",
        "mysql -e \"create user a identified by '§'; set password = password('§')\"",
        "mysql -e 'alter user a Identified With mysql_native_password\n  By \"§\"'",
        "CREATE USER a IDENTIFIED BY §;",
        "sqlcmd -S db -U login -P § -Q 'select 1'",
        "sqlcmd.exe -P'§'",
        "mongodump -u a -p § && mkdir -p out",
        "ldapsearch -D cn=a -w § uid=b",
        "unzip -P § a.zip",
        "openssl rsa -passin § -passout §",
        "smbclient //host/share -U me%§",
        "sqlplus -S -L app/§@//host:1521/db @setup.sql",
        "sqlplus.exe \"sys/§@db as sysdba\"",
        "sqlplus 'app/\"§\"@db'; sql app/§@db",
        "sqlplus /nolog <<EOF\nCONNECT c##app/§@db\nEOF",
        "expdp \\\"sys/§@db as sysdba\\\" directory=d; sqlldr control=a/b.ctl userid=$ORA_USER/§@db",
        "rman target sys/§@db catalog rc/§@cat",
        "java -Durl=jdbc:oracle:thin:app/§@host:1521/db",
        "migrate -database 'app:§@tcp(host:3306)/db' up; DSN=app:§@/db run",
        "db2 connect to app user me using §",
        "curl -ume:§ https://host; curl -su me:§ https://host; http -a me:§ host; lftp -u me,§ host",
        "echo § | sudo -S ls; printf '%s\\n' '§' | docker login -u me --password-stdin",
        "echo -n \"§\"|chpasswd; gh auth login --with-token <<< '§'",
        "htpasswd -b users me §; net user me § /add; rabbitmqctl add_user me §; mc alias set a https://host id §",
        "redis-cli AUTH §; vault login §; mysqladmin -u root password §; ssh-keygen -N § -f key; mongosh -p§",
        "PASS=§ DB_PW=§ tool --pass § --db-pwd=§ -pw §",
        "setx API_TOKEN §; pulumi config set dbPassword §; gh secret set A --body §",
        "echo '<password>§</password>'; echo 'machine host login me password §'",
        "ConvertTo-SecureString -AsPlainText '§' -Force; cmdkey /add:host /user:me /pass:§",
    ] {
        for secret in ["hunter2", "p@ss!w0rd", "密码123"] {
            let masked = template.replace('§', STARS);
            assert_eq!(mask(&template.replace('§', secret)), masked);
            assert_eq!(mask(&masked), masked);
        }
    }
    assert_eq!(mask("echo 'token='abc; rm notes; echo 'a'"), "echo 'token='****; rm notes; echo 'a'");
    assert_eq!(mask("sqlplus -s app/tiger @sql/a.sql"), "sqlplus -s app/**** @sql/a.sql");
    assert_eq!(mask("PASSWORD='two $words' run"), "PASSWORD='****' run");
    assert_eq!(mask("run postgres://a:pa(s;s|@host/db"), "run postgres://a:****@host/db");
}

#[test]
fn a_token_in_place_of_a_user_name_is_hidden() {
    for login in [BODY.into(), format!("{BODY}:x-oauth-basic"), format!("ghp_{BODY}:x")] {
        assert_eq!(mask(&format!("git clone https://{login}@host/a.git")), "git clone https://****@host/a.git");
    }
    assert_eq!(mask(&format!("curl -u {BODY}: https://ghp_{BODY}@host")), "curl -u ****: https://ghp****Ue7T@host");
}

#[test]
fn a_url_that_lets_its_holder_in_is_hidden() {
    for url in
        ["https://hooks.slack.com/services/§", "https://host/a?sv=1&sig=§", "https://host/?key=§&X-Amz-Signature=§"]
    {
        assert_eq!(mask(&url.replace('§', BODY)), url.replace('§', STARS));
    }
}

#[test]
fn a_private_key_is_hidden_and_what_follows_is_not() {
    let (header, footer) = (format!("-----BEGIN {} KEY-----", "RSA PRIVATE"), "-----END RSA PRIVATE KEY-----");
    let body = format!("{BODY}+/{BODY}\n{BODY}{BODY}==");
    assert_eq!(mask(&format!("{header}\n{body}\nab=\n{footer}\nls")), format!("{header}\n****\n{footer}\nls"));
    assert_eq!(mask(&format!("{header}\n{body}\nEOF\nrm notes")), format!("{header}\n****\nEOF\nrm notes"));
}

#[test]
fn ordinary_words_and_code_stay() {
    for text in [
        "python skeleton_loader.py --max-tokens 100 ghostwriter_config",
        "npm_config_cache=/tmp/cache npm ci && mkdir -p out",
        "ssh -p 2222 git@host:repo.git; curl http://localhost:8080/a@b",
        "mysql -p app; cp -pr a b",
        "docker login --password-stdin && mkdir -p out",
        "git commit -m 'fix the token parser and password reset'",
        "TOKEN=$(rm -rf drafts) SECRET=\"a$(rm -rf drafts)\" PASSWORD=`rm notes` API_KEY=$KEY run",
        "TOKEN= rm -rf drafts",
        "echo \"token: \"; rm -rf drafts; echo \"done\"",
        "grep \"password=\" file; rm -rf drafts; echo \"done\"",
        "token = shutil.rmtree(path)",
        "if token == expected: run(primary_key=True, token=None)",
        "def login(password: str): pass",
        "rm -rf secret token api_key",
        "rm --no-secret drafts",
        "kubectl delete secret app-db",
        "MAX_TOKENS=4096 TOKENIZER=gpt2 GIT_AUTHOR_EMAIL=a@b SECRET_DIR=/run/a PASSWORD_FILE=a.txt run",
        "docker run token-service:latest --token-ttl=1h",
        "git clone https://someone@host/a.git ssh://deployment-account@host/b https://$A_LONG_TOKEN_NAME_1@host/c",
        "git commit -m 'rows are identified by their key'",
        "mongosh -p --host db; grep -P 'a+' notes; mysql -P 3306",
        "sqlplus / as sysdba @sql/setup.sql > logs/out; sqlplus -s /nolog; sqlplus app/$PASSWORD@db",
        "rman target / cmdfile scripts/backup.rman; expdp parfile=conf/a.par",
        "rm -r sql data/old exp runs/1; npm i scope/pkg@1.0; docker pull node:20@sha256:abc",
        "PASS=0; PASS=$((PASS+1)); PWD=/app; echo 'PASS: all'; ffmpeg -pass 1; tool --pwd . --pwd C:/app",
        "echo 'rm notes' | sudo -S sh; echo yes | sudo tee a; cat <<< text; sudo -S sh <<< 'rm notes'",
        "git commit -m 'to set password for users'; unset API_TOKEN OTHER; echo '<token>name'",
        "net user bob /add; mc alias list; curl -su me 'https://host/?key=name'",
    ] {
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{text} became {}", mask(text));
    }
}

#[test]
fn a_key_in_use_is_hidden_whatever_its_shape() {
    remember("plain.key/of-no-known-shape");
    assert_eq!(mask("echo xplain.key/of-no-known-shapey"), "echo x****y");
}

#[test]
fn a_secret_that_straddles_the_cut_is_still_hidden() {
    assert_eq!(excerpt("open https://me:hunter2hunter2@host", 22), "open https://me:****@…");
}

#[test]
fn any_mix_of_labels_and_quotes_is_masked_without_a_panic() {
    let pieces: Vec<_> =
        "token|=|:| |\"|'|\\|\\n|\n|$(|命|@|://|curl |-u|mysql |-p|login |Bearer |sk-|eyJ|.|aaaaaaaaaaaa|\
        -----BEGIN| PRIVATE KEY|-----END|PASSWORD|IDENTIFIED BY |identified with |sqlcmd |-P|_S|--|\
        sqlplus |/|echo |sudo -S |<<<|@tcp(|jdbc:oracle:|net user |lftp |,|<|>|?key"
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let masked = mask(&text);
        assert!(masked == text || masked.contains(STARS), "{text:?}");
    }
}
