// The server and the daemon refuse in English. These are their refusals in Chinese.

import { language } from "./words.js";

const CHINESE = [
  [/^control: (.+) is not in the traffic/, "$1 不在当前航迹中"],
  [/^control: (.+) has no emergency/, "$1 没有特情"],
  [/^control: (.+) cannot transmit.*/, "$1 无法发话，请先结束其无线电失效"],
  [/^control: (.+) cannot request.*/, "$1 目前无法提出该申请"],
  [/^control: (.+) is not known to be in flight/, "$1 不在空中"],
  [/^control: (.+) is following a resolution advisory.*/, "$1 正在执行决断告警，请先结束该告警"],
  [/^no reply within (\S+) s; it was never sent/, "$1 秒内无应答，指令未发出"],
  [/^no reply within (\S+) s.*/, "$1 秒内无应答；应答若稍后到达，仍会显示并执行"],
  [/^the daemon is not answering.*/, "守护进程无响应，未发送"],
  [/^(\d+) instructions are already waiting.*/, "已有 $1 条指令在等待应答，未发送"],
  [/^the .* page may not send.*/, "此页面无权发送该消息"],
  [/^the page's message cannot be read.*/s, "无法读取页面发出的消息"],
  [/^The console serves at most (\d+) live pages.*for each trainee.*/, "每名学员最多同时打开 $1 个实时页面"],
  [/^The console serves at most (\d+) live pages.*/, "控制台最多同时打开 $1 个实时页面"],
  [/^there is no recording named (.+) in (.+)/, "$2 中没有名为 $1 的记录"],
  [/^(.+) has no run (\d+).*/s, "$1 中没有第 $2 场"],
  [/^(.+) holds the exercises .*none is named (.+)/, "$1 中没有名为 $2 的练习"],
  [/^(.+) holds no (?:exercise|traffic or instruction) yet/, "$1 中还没有练习"],
  [/^the answers have changed in another window.*/, "回答已在另一窗口中改动，未撤销"],
  [/^the last answer was given in another window.*/, "上一个回答来自另一窗口，未撤销"],
  [/^that scene has been answered already.*/, "该场景已有回答，保留先前的回答"],
  [/^the library has no scene.*/s, "场景库中没有该场景，场景库可能已重建"],
  [/^(.+) is not one of the classes: (.*)/s, "$1 不是可选的类别：$2"],
  [/^(.+) already has answers of the classes (.+): keep them/, "$1 中已有类别为 $2 的回答，须保留这些类别"],
  [/^the library is unchanged: it needs.*/, "场景库未更新：至少需要两个类别的回答"],
  [/^the library is unchanged: (\S+) answers would replace (\S+) .*/, "场景库未更新：$1 个回答将替换 $2 个标签，尚未确认"],
  [/^(.+) holds no scene library.*/, "$1 中没有场景库"],
  [/^there is no scene (\S+) in the library.*/s, "场景库中没有场景 $1"],
  [/^no aircraft is in the air in.*/s, "该时刻没有在空中的航空器"],
  [/^.* has too much traffic for one exercise.*/s, "航空器过多，无法生成一个练习"],
  [/^run (\d+) of .* lasts (\S+), so it has no (\S+)/, "第 $1 场只有 $2，没有 $3 这一时刻"],
  [/^(.+) is not a pilotseat recording/, "$1 不是 pilotseat 的记录"],
  [/^(.+): no such file/, "文件 $1 不存在"],
  [/^(.+) (?:is damaged|cannot be read): (.*)/s, "无法读取 $1（$2）"],
  [/^cannot write (.+): (.*)/s, "无法写入 $1（$2）"],
  [/^it was waived during the exercise.*/, "该免除是在练习中作出的，无法撤销"],
  [/^.*points need a competence.*/s, "加减分须选择能力项"],
  [/^.*at most (\d+) characters.*/s, "文字过长，最多 $1 个字符"],
  [/^(?:Failed to fetch|NetworkError|Load failed).*/, "无法连接控制台"],
  [/^.*\n(\p{Script=Han}.*)/u, "$1"], // it came in both languages
];

/** A refusal in the page's language. One that is not known keeps its English, for whoever must mend it. */
export function explain(message) {
  if (language !== "zh" || !message || /^\p{Script=Han}/u.test(message)) return message;
  const known = CHINESE.find(([pattern]) => pattern.test(message));
  return known ? message.replace(...known) : `操作被拒绝（${message}）`;
}
