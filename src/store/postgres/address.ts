import { ConfigurationError } from "../../core/errors.js";

/** Names the database for people, without the password. Throws `ConfigurationError`, which never quotes the URL. */
export function addressOf(url: string): string {
  // A login with no host, which is how a socket is named, is no URL to Node.
  const whole = /[?&]host=/.test(url) ? url.replace(/^([^/]*\/\/[^/?#]*@)\//, "$1socket/") : url;
  const parsed = /^postgres(ql)?:\/\//.test(whole) && URL.canParse(whole) ? new URL(whole) : undefined;
  // A bare "/", "?" or "#" in a password ends the host early, and the rest of the password would be shown as the path.
  if (!parsed || parsed.hash || `${parsed.pathname}${parsed.search}`.includes("@")) {
    throw new ConfigurationError(
      "GATEWORK_DATABASE_URL must look like postgres://user:password@host:5432/database, with characters such as " +
        "/ ? # @ in the password percent-encoded. Correct it, or unset it to use the embedded store.",
    );
  }
  return `${parsed.searchParams.get("host") ?? parsed.host}${parsed.pathname}`;
}
