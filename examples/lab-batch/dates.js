/**
 * An HL7 time, to the minute or the second, as ISO 8601.
 * @param {string} time
 * @returns {string}
 */
function isoTime(time) {
  const parts = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)?(?:([+-]\d\d)(\d\d))?$/.exec(time);
  if (parts === null) throw new Error("the time is not YYYYMMDDHHMM[SS][+ZZZZ]");
  const [, year, month, day, hour, minute, second = "00", zone, zoneMinutes] = parts;
  return `${year}-${month}-${day}T${hour}:${minute}:${second}${zone ? `${zone}:${zoneMinutes}` : ""}`;
}
