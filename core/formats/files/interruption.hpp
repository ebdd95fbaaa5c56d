#pragma once

// Keeps Ctrl-C and `kill` from leaving half-written outputs behind.
namespace myofield::io {

/// From now on SIGINT, SIGTERM and SIGHUP end the program only once no outputs are being written.
/// A second signal ends it at once.
void deferInterruptsWhileWriting();

/// Whether a signal is waiting. Work that writes for long should then give up.
bool interruptIsWaiting();

/// `writer` is about to create a file or folder. Throws if the program has been told to end.
void beginWriting(const void* writer);
/// `writer` has placed or removed all that it created. The last one lets a waiting signal through.
void endWriting(const void* writer);

}  // namespace myofield::io
