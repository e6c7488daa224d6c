/** The errors of Cuaderno's Python API, by the same names, and those that only HTTP has. */

export interface ErrorDetails {
  status?: number | undefined;
  retryAfter?: number | undefined;
}

/** The base of all of Cuaderno's errors. */
export class CuadernoError extends Error {
  override name = "CuadernoError";
  /** The HTTP status, if there was an answer. */
  readonly status: number | undefined;
  /** How many seconds the server asked to wait, if it did. */
  readonly retryAfter: number | undefined;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message);
    this.status = details.status;
    this.retryAfter = details.retryAfter;
  }
}

/** An argument is malformed or over a limit. Nothing was changed. */
export class InvalidInput extends CuadernoError {
  override name = "InvalidInput";
}

/** The token is unknown, expired or revoked. */
export class Unauthorized extends CuadernoError {
  override name = "Unauthorized";
}

/** The role does not allow this, or the token does not reach the scope. */
export class Forbidden extends CuadernoError {
  override name = "Forbidden";
}

/** There is no such thread, message or learning in this scope. */
export class NotFound extends CuadernoError {
  override name = "NotFound";
}

/** Somebody else changed the item first, or the thread is not in a state that allows this. */
export class Conflict extends CuadernoError {
  override name = "Conflict";
}

/** Somebody else runs the thread. */
export class ThreadBusy extends CuadernoError {
  override name = "ThreadBusy";
}

/** The thread was taken over or deleted during the call. */
export class LeaseLost extends ThreadBusy {
  override name = "LeaseLost";
}

/** The request was cancelled on the server. An `AbortSignal` throws its own reason instead. */
export class Cancelled extends CuadernoError {
  override name = "Cancelled";
}

/** A checkpoint holds a class that the server can't rebuild. */
export class UnreadableState extends CuadernoError {
  override name = "UnreadableState";
}

/** The token or the scope has made too many requests. Nothing was changed. */
export class RateLimited extends CuadernoError {
  override name = "RateLimited";
}

/** Postgres refused the work. */
export class DatabaseError extends CuadernoError {
  override name = "DatabaseError";
}

/** The server can't reach Postgres. Trying again later may succeed. */
export class DatabaseUnavailable extends DatabaseError {
  override name = "DatabaseUnavailable";
}

/** Other work held a lock for too long, such as an import into this scope. */
export class DatabaseBusy extends DatabaseUnavailable {
  override name = "DatabaseBusy";
}

/** The server's embedder or judge is unavailable. */
export class ModelError extends CuadernoError {
  override name = "ModelError";
}

/** No whole answer came from the server: no connection, a broken one, a timeout, or a proxy's 502 to 504. */
export class ServerUnavailable extends DatabaseUnavailable {
  override name = "ServerUnavailable";
}

/** A change was sent and no answer came, so it may or may not have been made. */
export class OutcomeUnknown extends ServerUnavailable {
  override name = "OutcomeUnknown";
}

/** What answered is no Cuaderno server, or doesn't have this call. */
export class UnexpectedAnswer extends CuadernoError {
  override name = "UnexpectedAnswer";
}
