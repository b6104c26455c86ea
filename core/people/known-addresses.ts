/** The addresses that have been seen with a user, as ledger partitions, newest first. */
export interface KnownAddresses {
  linked?: string[];
  /** Those that their profile has given up. */
  former?: { address: string; at: number }[];
}

/** A choice is copied to them all in one transaction, which takes 100 rows. */
const MOST_KNOWN = 40;

export const isFormer = ({ former = [] }: KnownAddresses, address: string): boolean =>
  former.some((one) => one.address === address);

/**
 * Notes that these addresses were seen with the user `at` that time. One that they had given up is
 * theirs again only if it was seen afterwards.
 */
export function withAddressesSeen(
  { linked = [], former = [] }: KnownAddresses,
  addresses: string[],
  at: number,
): KnownAddresses {
  const stillFormer = former.filter((givenUp) => {
    const isSeenSince = addresses.includes(givenUp.address) && at > givenUp.at;
    return !isSeenSince;
  });
  const added = addresses.filter(
    (address) => !linked.includes(address) && !isFormer({ former: stillFormer }, address),
  );
  return { linked: [...new Set([...added, ...linked])].slice(0, MOST_KNOWN), former: stillFormer };
}

/** Notes that the user's profile has given these addresses up. */
export function withAddressesGivenUp(
  { linked = [], former = [] }: KnownAddresses,
  addresses: string[],
  at: number,
): KnownAddresses {
  const others = former.filter(({ address }) => !addresses.includes(address));
  return {
    linked: linked.filter((address) => !addresses.includes(address)),
    former: [...addresses.map((address) => ({ address, at })), ...others].slice(0, MOST_KNOWN),
  };
}
