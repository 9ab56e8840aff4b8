// Keeps the screen on. The Wake Lock API needs HTTPS or localhost, so on a hotspot a silent video plays instead.

export async function keepAwake(video) {
  async function wake(event) {
    if (document.hidden) return;
    if (await navigator.wakeLock?.request("screen").catch(() => null)) return;
    // Safari stays awake only for a video that has sound and does not loop, and only a tap may unmute one.
    if (event?.type === "click" && /Apple/.test(navigator.vendor)) video.muted = false;
    // As a blob, since Safari would otherwise want the board to serve byte ranges.
    video.src ||= URL.createObjectURL(await (await fetch("awake.mp4")).blob());
    await video.play().catch((error) => console.info("the screen may sleep until a tap:", error));
  }
  video.addEventListener("timeupdate", () => {
    if (video.currentTime > 7) video.currentTime = 0;
  });
  document.addEventListener("visibilitychange", wake);
  document.addEventListener("click", (event) => {
    if (!navigator.wakeLock || video.src) wake(event);
  });
  await wake();
}
