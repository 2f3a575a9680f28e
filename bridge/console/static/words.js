// Every word on the pages, in English and Chinese.

import { FACTS } from "./facts.js";
import { TALK_WORDS } from "./talk/words.js";

const WORDS = {
  ...TALK_WORDS,
  trainee: ["Trainee", "学员"],
  instructor: ["Instructor", "教员"],
  replay: ["Replay", "回放"],
  class: ["Class", "班级"],
  labelling: ["Label scenes", "场景标注"],
  other_language: ["中文", "English"],
  exercise: ["Exercise", "练习"],
  run: ["Run", "场次"],
  default_exercise: ["Default exercise", "默认练习"],

  link_up: ["Connected", "已连接"],
  link_unrecorded: ["Connected, not recording", "已连接，未记录"],
  link_down: ["Not connected", "未连接"],
  link_no_daemon: ["The daemon is not answering. Reconnecting…", "守护进程无响应，正在重连…"],
  link_no_console: ["The console has stopped. Reconnecting…", "控制台已停止，正在重连…"],
  link_expired: [
    "This link no longer works, as the console has started again. Open the new one.",
    "控制台已重新启动，此链接已失效。请打开新的链接。",
  ],
  no_traffic: [
    "No traffic yet. The pilot answers any callsign until a simulator sends a picture.",
    "暂无航迹。在模拟机发来航迹之前，机长会应答任何呼号。",
  ],
  restarted: ["The exercise started afresh.", "练习已重新开始。"],
  traffic_stopped: ["The simulator has stopped sending traffic.", "模拟机已停止发送航迹。"],
  paused: ["Paused", "已暂停"],

  scope: ["Radar scope", "雷达屏幕"],
  level_unit: ["Levels", "高度"],
  unit_ft: ["feet", "英尺"],
  unit_m: ["metres", "米"],
  vector: ["Vector", "矢量线"],
  off: ["off", "关"],
  minutes: ["{0} min", "{0} 分钟"],
  zoom_in: ["Zoom in", "放大"],
  zoom_out: ["Zoom out", "缩小"],
  fit: ["Fit", "全图"],
  layers: ["Map", "图层"],
  layer_maps: ["Video maps", "视频地图"],
  layer_minimum_altitudes: ["Minimum altitudes", "最低高度"],
  layer_restricted: ["Restricted areas", "限制区"],
  layer_airways: ["Airways", "航路"],
  layer_sids: ["SIDs", "离场程序"],
  layer_stars: ["STARs", "进场程序"],
  layer_holds: ["Holds", "等待程序"],
  layer_fixes: ["Fixes", "航路点"],
  alert_soon: ["STCA {0} s", "冲突告警 {0} 秒"],
  alert_now: ["LOSS OF SEPARATION", "小于间隔"],
  more: ["and {0} more", "另有 {0} 项"],

  radio: ["Radio", "陆空通话"],
  frequency: ["Frequency", "频率"],
  all_frequencies: ["All frequencies", "所有频率"],
  voice: ["Speak", "朗读"],
  no_voice: ["This browser has no offline voice for that language.", "此浏览器没有该语言的离线语音。"],
  controller: ["ATC", "管制"],
  radio_empty: ["Nothing has been said yet.", "暂无通话。"],
  instruction: ["Type an instruction", "输入管制指令"],
  transmit: ["Send", "发送"],
  input_hint: ["Tab completes · ↑ ↓ history · click a track to call", "Tab 补全 · ↑ ↓ 历史 · 点击航空器即可呼叫"],
  not_readdressed: [
    "The line is unchanged, and is not addressed to {0}. Type the callsign yourself, or press Esc and click again.",
    "输入行未改动，没有改为呼叫{0}。请自行输入呼号，或按 Esc 清空后再点击。",
  ],
  kind_say_again: ["say again", "请重复"],
  kind_unable: ["unable", "无法执行"],
  kind_query: ["query", "证实"],
  kind_request: ["request", "申请"],
  kind_silence: ["No reply", "无应答"],
  unflown: ["not flown", "未执行"],
  not_sent: ["Not sent: the daemon is not connected.", "未发送：未连接到守护进程。"],
  outcome_unknown: ["The console stopped before an answer came.", "收到应答前控制台已停止。"],

  similar_scenes: ["Similar scenes", "相似场景"],
  no_scene: ["Past scenes like this one appear once there is traffic.", "有航迹后，这里显示相似的历史场景。"],
  label_routine: ["routine", "常规"],
  label_demanding: ["demanding", "复杂"],
  confidence: ["{0}% confidence", "置信度 {0}%"],
  unfamiliar: ["unlike any scene in the library", "与场景库中的场景均不相似"],
  simulated_library: ["library of simulated traffic", "场景库来自模拟航迹"],
  scene_aircraft: ["{0} aircraft", "{0} 架"],
  scene_outside: ["{0} more outside", "扇区外另有 {0} 架"],
  match_close: ["very alike", "非常相似"],
  match_fair: ["fairly alike", "比较相似"],
  match_loose: ["loosely alike", "略有相似"],
  practise_scene: ["Practise this scene", "练习此场景"],
  practise_moment: ["Practise from here", "从此处练习"],
  practice_saved: [
    "Saved. To control it, run: pilotseat exercise {0}",
    "已保存。开始练习请运行：pilotseat exercise {0}",
  ],
  what_next: ["What happened next", "随后的情况"],
  next_unknown: ["The library does not say.", "场景库中没有记录。"],
  done_then: ["What was done then", "当时的处置"],
  nothing_done: ["Nothing was done.", "未作调配。"],
  why_similar: ["Why it is similar", "相似之处"],
  close: ["Close", "关闭"],

  direction_climb: ["climb", "上升到"],
  direction_descend: ["descend", "下降到"],
  direction_left: ["left", "左转"],
  direction_right: ["right", "右转"],

  simulator: ["Simulator", "模拟机"],
  pause: ["Pause", "暂停"],
  resume: ["Resume", "继续"],
  pace: ["Pace", "倍速"],
  readback_errors: ["Readback errors", "复诵错误"],
  error_rate: ["Rate", "错误率"],
  next_error: ["In the next readback", "下一次复诵"],
  cancel_error: ["Cancel", "取消"],
  error_wrong_digit: ["Wrong digit", "数字错误"],
  error_missing_item: ["Missing item", "漏项"],
  error_similar_callsign: ["Similar callsign", "相似呼号"],
  pilots: ["Pilots", "机长行为"],
  check_in: ["Check in", "主动联系"],
  reports: ["Report", "主动报告"],
  human_delay: ["Human delay", "应答延迟"],
  query_conflicts: ["Query conflicts", "质疑冲突指令"],
  speak_for: ["Speak for", "代机长发话"],
  aircraft: ["Aircraft", "航空器"],
  choose_aircraft: ["Choose an aircraft first.", "请先选择航空器。"],
  pilot_words: ["What the pilot says", "机长要说的话"],
  event_choice: ["Request or emergency…", "请求或特情…"],
  request_climb: ["Request climb", "请求上升"],
  request_descend: ["Request descent", "请求下降"],
  request_direct: ["Request direct", "请求直飞"],
  request_deviation: ["Request weather deviation", "请求绕飞天气"],
  request_delay: ["Request a delay", "请求等待"],
  request_fuel: ["Report minimum fuel", "报告最低油量"],
  emergency_engine_failure: ["Engine failure", "发动机失效"],
  emergency_depressurisation: ["Depressurisation", "座舱失压"],
  emergency_medical: ["Medical emergency", "机上有病人"],
  emergency_low_fuel: ["Low fuel", "低油量"],
  emergency_radio_failure: ["Radio failure", "无线电失效"],
  emergency_transmitter_failure: ["Transmitter failure", "发射机失效"],
  emergency_tcas: ["TCAS advisory", "TCAS 决断告警"],
  end_emergency: ["End", "结束"],
  trigger: ["Start", "触发"],
  notes: ["Hidden from the trainee", "仅教员可见"],
  notes_empty: ["Injected errors and predicted conflicts appear here.", "注入的复诵错误和预测的冲突显示在这里。"],
  note_error_injected: ["Readback error", "复诵错误"],
  note_error_corrected: ["Error caught", "已纠正"],
  note_error_missed: ["Error missed", "未纠正"],
  note_conflict: ["Predicted conflict", "预测冲突"],
  note_ambiguous_callsign: ["Ambiguous callsign", "呼号不明确"],
  note_emergency: ["Emergency", "特情"],
  note_emergency_ended: ["Emergency over", "特情结束"],
  note_unheard: ["Flown without a word", "无应答执行"],
  note_notice: ["Notice", "提示"],
  error_detail: ["{0}. Cleared: {1}. Flying: {2}.", "{0}。指令：{1}；执行：{2}。"],
  nothing: ["nothing", "无"],
  caught_after: ["Corrected after {0} s.", "{0} 秒后纠正。"],
  conflict_detail: ["In {0} s: {1} NM and {2} ft apart.", "{0} 秒后：相距 {1} 海里、{2} 英尺。"],

  for_debrief: ["Name and notes", "姓名与评语"],
  trainee_name: ["The trainee's name", "学员姓名"],
  note_note: ["Your note", "教员评语"],
  note_text: ["A note about this moment", "对此刻的评语"],
  note_competence: ["Competence", "能力项"],
  note_points: ["±", "加减分"],
  note_add: ["Add", "添加"],
  no_points: ["No points", "不计分"],
  findings: ["Findings and notes", "问题与评语"],
  findings_empty: ["None.", "无。"],
  findings_loading: ["Reading the run…", "正在读取…"],
  waive: ["Waive", "免除"],
  waived: ["Waived: {0}", "已免除：{0}"],

  to: ["To", "对象"],
  everyone: ["Everyone", "全体学员"],
  results: ["Results", "成绩汇总"],
  trainees_link: ["Trainee's link", "学员链接"],
  absent: ["Not connected", "学员未连接"],
  runway_occupied: ["RUNWAY {0} OCCUPIED", "跑道 {0} 被占用"],
  crash_restarted: ["The simulator crashed. The exercise begins again.", "模拟机崩溃，练习重新开始。"],
  crash_given_up: ["The simulator keeps crashing. This exercise is over.", "模拟机反复崩溃，此练习已终止。"],
  unanswered: ["Unanswered", "呼叫未应答"],

  recording: ["Recording", "记录"],
  no_recordings: ["There are no recordings yet.", "暂无记录。"],
  empty_recording: ["This recording holds no exercise yet.", "此记录中还没有练习。"],
  debrief: ["Open the debrief", "打开讲评报告"],
  play: ["Play", "播放"],
  previous_call: ["Previous call", "上一次通话"],
  next_call: ["Next call", "下一次通话"],
  timeline: ["Timeline", "时间轴"],

  which_label: ["Which label fits this scene?", "这个场景属于哪一类？"],
  skip: ["Cannot say", "无法判断"],
  undo: ["Undo", "撤销"],
  facts: ["This scene", "场景概况"],
  answered: ["{0} of {1} scenes labelled", "已标注 {0} / {1} 个场景"],
  curve: ["Learning curve", "学习曲线"],
  curve_caption: [
    "How often the model foretold your answers. It asks what it doubts, so this runs low.",
    "模型预测与您的回答一致的比例。模型专挑没把握的场景来问，所以数值偏低。",
  ],
  curve_empty: [
    "The curve starts once the model has learnt from a batch with two kinds of label.",
    "模型学过一批含两种标签的回答后，开始显示曲线。",
  ],
  all_labelled: ["No scene is left to ask about.", "没有待标注的场景了。"],
  apply: ["Update the library", "更新场景库"],
  applied: ["The library now uses your labels.", "场景库已采用您的标注。"],
  library_current: ["The library is up to date with your {0} answers.", "场景库已是最新，采用了您的 {0} 个回答。"],
  library_behind: ["The library is not up to date with your answers.", "场景库尚未按您的回答更新。"],
  library_unanswered: ["No scene of this library has been answered yet.", "此场景库中还没有已回答的场景。"],
  answers_aside: ["{0} answers about scenes that it lacks are kept.", "另有 {0} 个回答的场景不在库中，已保留。"],
  replace_labels: [
    "Replace {0} labels of the library with your {1} answers?",
    "用您的 {1} 个回答替换场景库现有的 {0} 个标签？",
  ],
  saved_at_once: [
    "Each answer is saved at once. You can stop and come back.",
    "每个回答都会立即保存，可随时中断后继续。",
  ],
};

export const language = localStorage.getItem("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

export function t(key, ...values) {
  return WORDS[key][language === "zh" ? 1 : 0].replace(/\{(\d)\}/g, (_, at) => values[at]);
}

/** The word for a name from the wire, or the name itself where there is none: users name their own labels. */
export function named(kind, name) {
  return Object.hasOwn(WORDS, `${kind}_${name}`) ? t(`${kind}_${name}`) : String(name).replaceAll("_", " ");
}

/** The text of something that comes with its own translation. */
export const textOf = (item) => (language === "zh" && item.text_zh) || item.text;

/** A command in a few words: "descend FL310", "左转 航向 270". */
export function describe({ action, value, unit, direction, datum }) {
  const flightLevel = unit === "ft" && datum === "standard";
  const name = FACTS.actions[action]?.name[language === "zh" ? 1 : 0] ?? action;
  const amount = flightLevel
    ? `FL${value / 100}`
    : [value, unit, action === "turn" ? "°" : null].flat().filter(Boolean).join(" ");
  const saidByDirection = direction && ["level", "turn"].includes(action);
  return [direction && named("direction", direction), !saidByDirection && name, amount].filter(Boolean).join(" ");
}
