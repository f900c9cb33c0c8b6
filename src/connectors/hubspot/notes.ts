import { limitField, listing, paragraphs } from "../common/listing.js";
import { htmlToMarkdown, textToHtml } from "../common/note-html.js";
import { searchPatiently } from "../common/search-lag.js";
import type { Delivered, Http, ReadAction, WriteAction } from "../frame/connector.js";
import { ConnectorError } from "../frame/fault.js";
import {
  type HubSpotSettings,
  KINDS,
  type Kind,
  locate,
  OBJECTS,
  REF,
  requestRecord,
  searchObjects,
} from "./objects.js";

const MAX_LENGTH = 65_536;
const PROPERTIES = ["hs_note_body", "hs_timestamp"];
const MARKER = /<p>gatework:[\da-f]{32}<\/p>/g;

/** An association needs the id, and a search by an id that does not exist would only come back empty. */
async function resolve(http: Http, ref: string): Promise<{ type: Kind; id: string }> {
  const { kind, request } = locate(ref);
  return { type: kind, id: (await requestRecord(http, request)).id };
}

export const getNotes: ReadAction<HubSpotSettings, { ref: string; limit: number }> = {
  description: "Fetches the notes on a record, newest first.",
  input: { ref: REF, limit: limitField("notes", 50) },
  outputs: ["type", "id", "count", "has_more"],
  async read({ ref, limit }, { http }) {
    const { type, id } = await resolve(http, ref);
    const filters = [{ propertyName: `associations.${KINDS[type].noun}`, operator: "EQ", value: id }];
    const search = { filters, properties: PROPERTIES, sorts: ["-hs_timestamp"] };
    const { items, hasMore } = await searchObjects(http, "notes", search, limit);
    const entries = items.map(async ({ properties: { hs_timestamp, hs_note_body } }) =>
      paragraphs(`## Note of ${hs_timestamp}`, await htmlToMarkdown(hs_note_body?.replace(MARKER, "") ?? "")),
    );
    return {
      fields: { type, id, count: items.length, has_more: hasMore },
      text: listing(`Notes on ${type}/${id}`, "note", await Promise.all(entries), hasMore),
    };
  },
};

const added = (ref: string, id: string): Delivered => ({ fields: { note_id: id }, text: `Added a note to ${ref}.` });

export const addNote: WriteAction<HubSpotSettings, { ref: string; body: string }> = {
  description: "Adds a note to a record. Its last line is a marker, by which it is found if the answer is lost.",
  input: { ref: REF, body: { type: "string", required: true, description: "Plain text. Tags are shown as written." } },
  content: "body",
  outputs: ["note_id"],
  async find({ ref }, context) {
    const filters = [{ propertyName: "hs_timestamp", operator: "EQ", value: String(context.since) }];
    const note = await searchPatiently(context, async () => {
      const { items } = await searchObjects(context.http, "notes", { filters, properties: PROPERTIES }, 1000);
      return items.find(({ properties }) => properties.hs_note_body?.includes(`gatework:${context.key}`));
    });
    return note && added(ref, note.id);
  },
  async write({ ref, body }, { http, key, since }) {
    if (!body.trim()) throw new ConnectorError("The HubSpot note is empty. Check what makes it.");
    // In plain sight, since an editor or a sanitiser may drop comments and attributes.
    const html = `${textToHtml(body)}<p>gatework:${key}</p>`;
    if (html.length > MAX_LENGTH)
      throw new ConnectorError(
        `A HubSpot note holds ${MAX_LENGTH} characters, and this has ${html.length}. Shorten it.`,
      );
    const { type, id } = await resolve(http, ref);
    const types = [{ associationCategory: "HUBSPOT_DEFINED", associationTypeId: KINDS[type].noteLink }];
    const note = await requestRecord(http, {
      path: `${OBJECTS}/notes`,
      json: {
        properties: { hs_timestamp: new Date(since).toISOString(), hs_note_body: html },
        associations: [{ to: { id }, types }],
      },
    });
    return added(ref, note.id);
  },
};
