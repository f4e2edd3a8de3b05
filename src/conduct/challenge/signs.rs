//! What walls look like. Everything here is matched in lower case.

const CLOUDFLARE: &str = "Cloudflare challenge";
const CLOUDFLARE_BLOCK: &str = "Cloudflare block";
const IMPERVA: &str = "Imperva challenge";
const AKAMAI: &str = "Akamai block";
const AWS: &str = "AWS WAF challenge";
const AZURE: &str = "Azure WAF block";
const F5: &str = "F5 block";
const DATADOME: &str = "DataDome challenge";
const ANUBIS: &str = "Anubis challenge";
const HUMAN: &str = "HUMAN (PerimeterX) challenge";
const SUCURI: &str = "Sucuri block";
const SITEGROUND: &str = "SiteGround challenge";
const VERCEL: &str = "Vercel challenge";
const RADWARE: &str = "Radware challenge";
const FASTLY: &str = "Fastly challenge";
const FIREWALL: &str = "Firewall block";
pub const BARE_CAPTCHA: &str = "CAPTCHA page";
pub const COOKIE_TEST: &str = "Cookie challenge";
pub const UNNAMED_WALL: &str = "Bot check";

pub struct HeaderSign {
    pub wall: &'static str,
    pub name: &'static str,
    /// The value holds one of these.
    pub values: &'static [&'static str],
    /// The one status with which it counts, for a header that ordinary answers carry too.
    pub status: Option<u16>,
}

pub const HEADERS: &[HeaderSign] = &[
    HeaderSign { wall: CLOUDFLARE, name: "cf-mitigated", values: &["challenge"], status: None },
    HeaderSign {
        wall: AWS,
        name: "x-amzn-waf-action",
        values: &["challenge", "captcha", "block"],
        status: None,
    },
    HeaderSign { wall: VERCEL, name: "x-vercel-mitigated", values: &["challenge", "deny"], status: None },
    HeaderSign { wall: SITEGROUND, name: "sg-captcha", values: &["challenge"], status: None },
    HeaderSign { wall: DATADOME, name: "x-dd-b", values: &[""], status: Some(403) },
    HeaderSign {
        wall: UNNAMED_WALL,
        name: "location",
        values: &[
            "//validate.perfdrive.com",
            ".captcha-delivery.com/",
            "/.within.website/",
            "/.well-known/sgcaptcha",
        ],
        status: None,
    },
    HeaderSign { wall: SUCURI, name: "x-sucuri-block", values: &[""], status: None },
];

/// Found in the tags and scripts of a wall, and of no ordinary page.
pub const WALL_CODE: &[(&str, &str)] = &[
    (CLOUDFLARE, "_cf_chl_opt"),
    (CLOUDFLARE, "/orchestrate/chl_page/"),
    (CLOUDFLARE, "/orchestrate/managed/"),
    (CLOUDFLARE, "/orchestrate/jsch/"),
    (CLOUDFLARE, "cf-browser-verification"),
    (CLOUDFLARE, "cf-challenge-running"),
    (CLOUDFLARE, "jschl_vc"),
    (IMPERVA, "wudnsai="),
    (IMPERVA, "distil_r_captcha"),
    (IMPERVA, "distil_r_blocked"),
    (AKAMAI, "sec-if-cpt-container"),
    (AKAMAI, "sec-cpt-if"),
    (AKAMAI, "bm-verify"),
    (AKAMAI, "/_sec/verify"),
    (AWS, "gokuprops"),
    (AZURE, "/.azwaf/"),
    (AZURE, "azwaf_"),
    (DATADOME, "captcha-delivery.com"),
    (ANUBIS, "anubis_challenge"),
    (ANUBIS, "/x/cmd/anubis/"),
    (HUMAN, "px-captcha"),
    (SUCURI, "sucuri_cloudproxy_js"),
    (SITEGROUND, "/.well-known/sgcaptcha"),
    (RADWARE, "validate.perfdrive.com"),
    ("DDoS-Guard challenge", "/.well-known/ddos-guard/js-challenge"),
];

/// Scripts that watch over ordinary pages too.
pub const GUARD_SCRIPTS: &[(&str, &str)] = &[
    (IMPERVA, "_incapsula_resource"),
    (AWS, "awswaf"),
    (AKAMAI, "/_sec/cp_challenge"),
    (FASTLY, "/_fs-ch-"),
    (F5, "/tspd/"),
    (F5, "bobcmn"),
    ("Kasada challenge", "kpsdk"),
];

/// A wall's own words. All the phrases of one entry must be there.
pub const NOTICES: &[(&str, &[&str])] = &[
    (CLOUDFLARE, &["just a moment", "enable javascript and cookies"]),
    (CLOUDFLARE, &["checking your browser before accessing"]),
    (CLOUDFLARE, &["needs to review the security of your connection"]),
    (CLOUDFLARE_BLOCK, &["attention required", "cloudflare"]),
    (CLOUDFLARE_BLOCK, &["you have been blocked", "cloudflare"]),
    (CLOUDFLARE_BLOCK, &["access denied", "ray id", "cloudflare"]),
    (CLOUDFLARE_BLOCK, &["error code: 1020"]),
    (CLOUDFLARE_BLOCK, &["error code: 1010"]),
    (IMPERVA, &["incapsula incident id"]),
    (IMPERVA, &["pardon our interruption"]),
    (IMPERVA, &["incident id", "imperva"]),
    (IMPERVA, &["this request was blocked by", "security"]),
    (AKAMAI, &["access denied", "reference #"]),
    (AKAMAI, &["reference #18."]),
    (AKAMAI, &["access denied", "errors.edgesuite.net"]),
    (AWS, &["request blocked", "cloudfront"]),
    (AZURE, &["the request is blocked"]),
    (AZURE, &["azure waf"]),
    (AZURE, &["403 forbidden", "microsoft-azure-application-gateway"]),
    (F5, &["the requested url was rejected"]),
    (F5, &["your support id is"]),
    (DATADOME, &["please enable js and disable any ad blocker"]),
    (ANUBIS, &["not a bot", "anubis"]),
    (HUMAN, &["access to this page has been denied"]),
    (SUCURI, &["sucuri website firewall", "access denied"]),
    (VERCEL, &["vercel security checkpoint"]),
    (FASTLY, &["client challenge", "a required part of this site"]),
    (FASTLY, &["client challenge", "enable javascript"]),
    (RADWARE, &["radware", "captcha"]),
    (FIREWALL, &["generated by wordfence"]),
    (FIREWALL, &["this error was generated by mod_security"]),
    (FIREWALL, &["web page blocked", "attack id"]),
    (FIREWALL, &["blocked", "web application firewall"]),
];

/// How any wall asks for proof, or says what it takes us for.
pub const DEMANDS: &[&str] = &[
    "you are human",
    "you're human",
    "you are a human",
    "you're a human",
    "you a human",
    "are you human",
    "not a robot",
    "not a bot",
    "are you a robot",
    "you were a bot",
    "human verification",
    "human visitor",
    "prove your humanity",
    "verify your browser",
    "suspected bot",
    "detected as a bot",
    "bot verification",
    "bot check",
    "robot check",
    "checking your browser",
    "verifying your browser",
    "your request is being verified",
    "site connection is secure",
    "complete the security check",
    "complete the captcha",
    "solve the captcha",
    "unusual traffic from",
    "automated traffic",
    "automated requests",
    "automated access",
    "enable javascript and cookies to continue",
];

pub const WAITING_TITLES: &[&str] = &[
    "just a moment",
    "one moment",
    "one more step",
    "please wait",
    "security check",
    "captcha",
    "verification",
    "attention required",
    "access denied",
];

/// In the class, id, name or source of a CAPTCHA's own element.
pub const CAPTCHAS: &[&str] = &["captcha", "cf-turnstile", "altcha"];
