/** VGI's framing and transports, over Arrow IPC. Nothing here knows of fdl. */
@NullMarked
package dev.fdl.vgi.internal.wire;

import org.jspecify.annotations.NullMarked;
