// The microphone. Browsers record in different formats, so each decodes its own and sends plain WAV.

const RATE = 44100;
const TROUBLES = {
  NotAllowedError: "The browser may not use the microphone. Allow it beside the address bar, then try again.",
  NotFoundError: "No microphone was found. Plug one in, or use a sound file.",
};

/** Start recording. Gives `stop`, and `sound`, which resolves once it has stopped for any reason. */
export async function record(mostSeconds) {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: false } }).catch(({ name }) => {
    throw new Error(TROUBLES[name] ?? "The microphone would not start. Close any other program that uses it, then try again.");
  });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 128000 });
  const stop = () => recorder.state === "inactive" || recorder.stop();
  const limit = setTimeout(stop, (mostSeconds - 5) * 1000);
  const sound = new Promise((resolve) => {
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(limit);
      for (const track of stream.getTracks()) track.stop();
      resolve(data);
    };
  });
  recorder.start();
  return { stop, sound };
}

/** Any sound that the browser can play, as a mono 16-bit WAV file. */
export async function asWav(blob) {
  const sound = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await blob.arrayBuffer()).catch(() => {
    throw new Error("That holds no sound that this browser can read. Record again, or choose an MP3 or WAV file.");
  });
  const channels = Array.from({ length: sound.numberOfChannels }, (_, n) => sound.getChannelData(n));
  const samples = new Int16Array(sound.length).map((_, at) => {
    const mean = channels.reduce((sum, channel) => sum + channel[at], 0) / channels.length;
    return 32767 * Math.max(-1, Math.min(1, mean));
  });
  const format = [Uint32Array.of(16), Uint16Array.of(1, 1), Uint32Array.of(RATE, 2 * RATE), Uint16Array.of(2, 16)];
  const size = (extra) => Uint32Array.of(samples.byteLength + extra);
  return new File(["RIFF", size(36), "WAVEfmt ", ...format, "data", size(0), samples], "recording.wav");
}
