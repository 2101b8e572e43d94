// What the common segments and their fields are for, by the field numbers of HL7 v2.5.

const segments: Record<string, [about: string, fields: Record<number, string>]> = {
  MSH: [
    "Header",
    {
      1: "Field separator",
      2: "Other delimiters",
      3: "Sending application",
      4: "Sending facility",
      5: "Receiving application",
      6: "Receiving facility",
      7: "Time",
      9: "Message type",
      10: "Control id",
      11: "Processing id",
      12: "Version",
      15: "Accept acknowledgement",
      16: "Application acknowledgement",
      18: "Character set",
    },
  ],
  MSA: ["Acknowledgement", { 1: "Code", 2: "Control id", 3: "Text" }],
  EVN: ["Event", { 1: "Type", 2: "Recorded", 4: "Reason", 5: "Operator", 6: "Occurred" }],
  PID: [
    "Patient",
    {
      1: "Set id",
      3: "Identifiers",
      5: "Name",
      7: "Born",
      8: "Sex",
      11: "Address",
      13: "Home phone",
      18: "Account",
      19: "Social security number",
      29: "Died",
    },
  ],
  MRG: ["Merge", { 1: "Former identifiers" }],
  NK1: ["Next of kin", { 1: "Set id", 2: "Name", 3: "Relationship", 4: "Address", 5: "Phone" }],
  PV1: [
    "Visit",
    {
      1: "Set id",
      2: "Class",
      3: "Location",
      4: "Admission type",
      7: "Attending doctor",
      8: "Referring doctor",
      10: "Service",
      19: "Visit number",
      44: "Admitted",
      45: "Discharged",
    },
  ],
  AL1: ["Allergy", { 1: "Set id", 2: "Type", 3: "Allergen", 4: "Severity", 5: "Reaction" }],
  DG1: ["Diagnosis", { 1: "Set id", 3: "Code", 5: "Time", 6: "Type" }],
  ORC: [
    "Order",
    {
      1: "Control",
      2: "Placer number",
      3: "Filler number",
      5: "Status",
      9: "Time",
      12: "Ordered by",
    },
  ],
  OBR: [
    "Request",
    {
      1: "Set id",
      2: "Placer number",
      3: "Filler number",
      4: "Service",
      7: "Observed",
      16: "Ordered by",
      22: "Reported",
      25: "Status",
    },
  ],
  OBX: [
    "Observation",
    {
      1: "Set id",
      2: "Value type",
      3: "Identifier",
      4: "Sub-id",
      5: "Value",
      6: "Units",
      7: "Range",
      8: "Flags",
      11: "Status",
      14: "Observed",
    },
  ],
  NTE: ["Note", { 1: "Set id", 2: "Source", 3: "Comment" }],
  SPM: ["Specimen", { 1: "Set id", 2: "Identifier", 4: "Type", 17: "Collected" }],
};

const known = new Map(Object.entries(segments));

export function aboutSegment(name: string): string {
  return known.get(name)?.[0] ?? "";
}

export function labelsOf(name: string): Record<number, string> {
  return known.get(name)?.[1] ?? {};
}
