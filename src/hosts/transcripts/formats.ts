/** Where each host keeps its transcripts, and how to tell them from the others. */
import type { TranscriptFormat } from "../host.ts";
import { asText, type Fields, messageText } from "../loose.ts";
import * as places from "../places.ts";
import { ClaudeCodeParser } from "./claude-code.ts";
import { ClineParser } from "./cline.ts";
import { CodexParser, isCodexRow } from "./codex.ts";
import { CursorParser, readCursorChats } from "./cursor.ts";
import { GeminiParser } from "./gemini.ts";
import { OpencodeParser, readOpencodeSessions } from "./opencode.ts";
import type { KnownSession, Parser } from "./parser.ts";
import { CopilotParser, GrokBotParser, KimiParser, PiParser, QwenParser } from "./plain.ts";

type ParserClass = new (host: string, path: string, known?: KnownSession) => Parser;

function format(host: string, Class: ParserClass, rest: Omit<TranscriptFormat, "host" | "parser">): TranscriptFormat {
  return { host, parser: (path, known) => new Class(host, path, known), ...rest };
}

function clineFormat(host: string, extension: string, ...others: string[]): TranscriptFormat {
  const inHome = [`.vscode-server/data/User/globalStorage/${extension}`, ...others];
  return format(host, ClineParser, {
    recognises: ({ list }) => /<(?:task|user_message)>/.test(messageText(list?.[0]?.content)),
    folders: () => [...places.extensionFolders(extension), ...inHome.map((name) => places.home(name))],
    patterns: ["tasks/*/api_conversation_history.json"],
  });
}

const isPiRow = ({ type, id, message }: Fields): boolean =>
  (type === "session" && typeof id === "string") || (type === "message" && typeof message?.role === "string");

export const TRANSCRIPT_FORMATS: TranscriptFormat[] = [
  format("claude-code", ClaudeCodeParser, {
    recognises: ({ type, message, sessionId, uuid }) =>
      /^(?:user|assistant)$/.test(asText(type)) && message?.content !== undefined && !!asText(sessionId ?? uuid),
    folders: () => [places.claudeHome("projects")],
  }),
  format("codex", CodexParser, {
    recognises: isCodexRow,
    folders: () => [places.codexHome("sessions"), places.codexHome("archived_sessions")],
    lateCommands: true,
  }),
  format("pi", PiParser, { recognises: isPiRow, folders: () => [places.piHome("sessions")] }),
  format("omp", PiParser, { recognises: isPiRow, folders: () => [places.ompHome("sessions")] }),
  format("qwen", QwenParser, {
    recognises: (row) => typeof row.sessionId === "string" && Array.isArray(row.message?.parts),
    folders: () => [places.qwenHome("projects")],
  }),
  format("kimi", KimiParser, {
    recognises: (row) => row.type === "metadata" && typeof row.protocol_version === "string",
    folders: () => [places.kimiHome("sessions")],
  }),
  format("copilot", CopilotParser, {
    recognises: (row) => row.type === "session.start" && typeof row.data?.sessionId === "string",
    folders: () => [places.copilotHome("session-state")],
  }),
  format("gemini", GeminiParser, {
    recognises: (row) => typeof row.sessionId === "string" && typeof row.projectHash === "string",
    folders: () => [places.geminiHome("tmp")],
    patterns: ["*/chats/**/*.{json,jsonl}"],
    lacksIds: true,
  }),
  format("opencode", OpencodeParser, {
    recognises: (row) => asText(row.info?.id).startsWith("ses") && Array.isArray(row.messages),
    folders: () => [places.xdgData("opencode")],
    patterns: ["opencode*.db"],
    database: { tables: ["session_v2", "part"], read: readOpencodeSessions },
  }),
  format("cursor", CursorParser, {
    recognises: (row) => !row.type && typeof row.role === "string" && Array.isArray(row.message?.content),
    folders: () => [places.editorsHome("Cursor/User/globalStorage"), places.cursorHome("projects")],
    patterns: ["state.vscdb", "*/agent-transcripts/**/*.jsonl"],
    database: { tables: ["cursorDiskKV"], read: readCursorChats },
    lacksIds: true,
  }),
  clineFormat("cline", "saoudrizwan.claude-dev", ".cline/data"),
  clineFormat("roo-code", places.ROO_CODE_EXTENSION),
];

/** Cursor's transcripts have the same rows, so only its folder tells that a file is Grok Bot's. */
export const GROK_BOT = format("grok-bot", GrokBotParser, { recognises: () => false, folders: () => [] });
