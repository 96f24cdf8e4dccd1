// Texts that designers bring to the lab.

export const HEBREW = {
  prompt: "איך שומרים על מחמצת בזמן נסיעה?",
  waiting: "עובדים על זה",
  thinking: "חושב…",
  thought: "תהליך החשיבה",
  reasoning: "קודם מבינים מה נשאל. הנסיעה קצרה.\n\nאחר כך בודקים אפשרויות.",
  answer: `# מחמצת בדרכים

React לא יעזור כאן: **מאכילים** את המחמצת ושמים אותה במקרר (עד 14 ימים).

## שלושה צעדים

1. מאכילים ערב קודם.
2. מכוונים טיימר: \`sleep(3600)\`.

> מחמצת ישנה מתאוששת אחרי שתי האכלות.`,
};

export const CHINESE = {
  prompt: "怎样泡好一杯绿茶？",
  waiting: "正在处理",
  thinking: "思考中…",
  thought: "思考过程",
  reasoning: "先弄清问题。水温最重要。\n\n再列出步骤。",
  answer: "# 泡绿茶\n\n用**八十度**的水，泡两分钟。水太烫，茶就会发苦。\n\n## 步骤\n\n- 温杯\n- 投茶三克\n- 注水",
};

const WISH = "I travel for three weeks next month, and nobody can look after my kitchen while I am away. ";

/** Over 460 characters, with line breaks. */
export const LONG_PROMPT = `Two things:\n1. ${WISH.repeat(3)}\n2. ${WISH.repeat(2)}`;

export const HEADINGS = [1, 2, 3, 4, 5, 6].map((level) => `${"#".repeat(level)} Level ${level}`).join("\n\n");
