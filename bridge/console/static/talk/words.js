// The words of push-to-talk and the voice check, in English and Chinese.

export const TALK_WORDS = {
  talk: ["Hold to talk", "按住说话"],
  talk_hint: ["Or hold F2 or the right Ctrl.", "也可按住 F2 或右 Ctrl。"],
  talk_hearing: ["Recognising…", "正在识别…"],
  talk_heard: ["Heard: {0}", "识别为：{0}"],
  talk_nothing: ["No speech was heard, so nothing was sent.", "未识别到语音，没有发送。"],
  talk_stepped_on: ["Blocked: a pilot was speaking. Nobody hears this.", "与机长发话重叠，本次发话无人收到。"],
  talk_too_long: ["Not sent: a transmission lasts {0} seconds at most.", "未发送：一次发话最长 {0} 秒。"],
  talk_absent: ["Voice is not running (pilotseat voice). Typing works.", "语音服务（pilotseat voice）未运行，仍可键入。"],
  talk_no_microphone: ["No microphone can be opened. Typing works.", "无法打开麦克风，仍可键入。"],
  talk_denied: ["The browser may not use the microphone. Typing works.", "浏览器未获准使用麦克风，仍可键入。"],
  talk_insecure: ["A microphone needs HTTPS or localhost. Typing works.", "麦克风需要 HTTPS 或 localhost，仍可键入。"],
  talk_kept: ["Your voice is recorded.", "您的语音会被录音。"],
  talk_level: ["Microphone level", "麦克风音量"],
  talk_listen: ["Listen", "播放录音"],
  speech_pace: ["Speaking pace", "语速"],

  voice_check: ["Voice check", "语音测试"],
  check_about: [
    "Hold the button or F2, and read each instruction as you would on the radio. Nothing is flown or kept.",
    "按住按钮或 F2，像在无线电中一样读出每条指令。不会执行，也不会保存。",
  ],
  check_language: ["Instructions in", "指令语言"],
  check_place: ["{0} of {1}", "第 {0} 条，共 {1} 条"],
  check_score: ["{0} of {1} understood, {2} asked again, {3} misheard", "{1} 条中正确 {0} 条，要求重复 {2} 条，听错 {3} 条"],
  check_done: ["That was the last one.", "已全部读完。"],
  check_again: ["Start again", "重新开始"],
  check_right: ["Understood", "正确"],
  check_asked: ["Asked again", "要求重复"],
  check_dropped: ["Left something out", "有遗漏"],
  check_wrong: ["Misheard", "听错"],
};
