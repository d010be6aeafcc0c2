package pin

import (
	"slices"
	"strings"
)

// isZone reports whether a name such as America/Lima is made of places that have a
// time zone. Any other words could carry a message.
func isZone(name string) bool {
	known := strings.Fields(zonePlaces)
	return !slices.ContainsFunc(strings.Split(name, "/")[1:], func(place string) bool { return !slices.Contains(known, place) })
}

// zonePlaces are the places that the IANA time zone database, which is in the public
// domain, names after an area.
const zonePlaces = `ACT Abidjan Accra Acre Adak Addis_Ababa Adelaide Aden Alaska Aleutian Algiers Almaty Amman Amsterdam Anadyr Anchorage
	Andorra Anguilla Antananarivo Antigua Apia Aqtau Aqtobe Araguaina Argentina Arizona Aruba Ashgabat Ashkhabad Asmara
	Asmera Astrakhan Asuncion Athens Atikokan Atka Atlantic Atyrau Auckland Azores Baghdad Bahia Bahia_Banderas Bahrain
	BajaNorte BajaSur Baku Bamako Bangkok Bangui Banjul Barbados Barnaul Beirut Belem Belfast Belgrade Belize Berlin
	Bermuda Beulah Bishkek Bissau Blanc-Sablon Blantyre Boa_Vista Bogota Boise Bougainville Bratislava Brazzaville
	Brisbane Broken_Hill Brunei Brussels Bucharest Budapest Buenos_Aires Bujumbura Busingen Cairo Calcutta Cambridge_Bay
	Campo_Grande Canary Canberra Cancun Cape_Verde Caracas Casablanca Casey Catamarca Cayenne Cayman Center Central Ceuta
	Chagos Chatham Chicago Chihuahua Chisinau Chita Choibalsan Chongqing Christmas Chungking Chuuk Ciudad_Juarez Cocos
	Colombo ComodRivadavia Comoro Conakry Continental Copenhagen Coral_Harbour Cordoba Costa_Rica Coyhaique Creston Cuiaba
	Curacao Currie Dacca Dakar Damascus Danmarkshavn Dar_es_Salaam Darwin Davis Dawson Dawson_Creek DeNoronha Denver
	Detroit Dhaka Dili Djibouti Dominica Douala Dubai Dublin DumontDUrville Dushanbe East East-Indiana Easter EasterIsland
	Eastern Edmonton Efate Eirunepe El_Aaiun El_Salvador Enderbury Ensenada Eucla Faeroe Fakaofo Famagusta Faroe Fiji
	Fort_Nelson Fort_Wayne Fortaleza Freetown Funafuti Gaborone Galapagos Gambier Gaza General Gibraltar Glace_Bay Godthab
	Goose_Bay Grand_Turk Grenada Guadalcanal Guadeloupe Guam Guatemala Guayaquil Guernsey Guyana Halifax Harare Harbin
	Havana Hawaii Hebron Helsinki Hermosillo Ho_Chi_Minh Hobart Hong_Kong Honolulu Hovd Indiana Indiana-Starke
	Indianapolis Inuvik Iqaluit Irkutsk Isle_of_Man Istanbul Jakarta Jamaica Jan_Mayen Jayapura Jersey Jerusalem
	Johannesburg Johnston Juba Jujuy Juneau Kabul Kaliningrad Kamchatka Kampala Kanton Karachi Kashgar Kathmandu Katmandu
	Kentucky Kerguelen Khandyga Khartoum Kiev Kigali Kinshasa Kiritimati Kirov Knox Knox_IN Kolkata Kosrae Kralendijk
	Krasnoyarsk Kuala_Lumpur Kuching Kuwait Kwajalein Kyiv LHI La_Paz La_Rioja Lagos Libreville Lima Lindeman Lisbon
	Ljubljana Lome London Longyearbyen Lord_Howe Los_Angeles Louisville Lower_Princes Luanda Lubumbashi Lusaka Luxembourg
	Macao Macau Maceio Macquarie Madeira Madrid Magadan Mahe Majuro Makassar Malabo Maldives Malta Managua Manaus Manila
	Maputo Marengo Mariehamn Marigot Marquesas Martinique Maseru Matamoros Mauritius Mawson Mayotte Mazatlan Mbabane
	McMurdo Melbourne Mendoza Menominee Merida Metlakatla Mexico_City Michigan Midway Minsk Miquelon Mogadishu Monaco
	Moncton Monrovia Monterrey Montevideo Monticello Montreal Montserrat Moscow Mountain Muscat NSW Nairobi Nassau Nauru
	Ndjamena New_Salem New_York Newfoundland Niamey Nicosia Nipigon Niue Nome Norfolk Noronha North North_Dakota
	Nouakchott Noumea Novokuznetsk Novosibirsk Nuuk Ojinaga Omsk Oral Oslo Ouagadougou Pacific Pago_Pago Palau Palmer
	Panama Pangnirtung Paramaribo Paris Perth Petersburg Phnom_Penh Phoenix Pitcairn Podgorica Pohnpei Ponape Pontianak
	Port-au-Prince Port_Moresby Port_of_Spain Porto-Novo Porto_Acre Porto_Velho Prague Puerto_Rico Punta_Arenas Pyongyang
	Qatar Qostanay Queensland Qyzylorda Rainy_River Rangoon Rankin_Inlet Rarotonga Recife Regina Resolute Reunion
	Reykjavik Riga Rio_Branco Rio_Gallegos Riyadh Rome Rosario Rothera Saigon Saipan Sakhalin Salta Samara Samarkand Samoa
	San_Juan San_Luis San_Marino Santa_Isabel Santarem Santiago Santo_Domingo Sao_Paulo Sao_Tome Sarajevo Saratov
	Saskatchewan Scoresbysund Seoul Shanghai Shiprock Simferopol Singapore Sitka Skopje Sofia South South_Georgia
	South_Pole Srednekolymsk St_Barthelemy St_Helena St_Johns St_Kitts St_Lucia St_Thomas St_Vincent Stanley Stockholm
	Swift_Current Sydney Syowa Tahiti Taipei Tallinn Tarawa Tashkent Tasmania Tbilisi Tegucigalpa Tehran Tel_Aviv
	Tell_City Thimbu Thimphu Thule Thunder_Bay Tijuana Timbuktu Tirane Tiraspol Tokyo Tomsk Tongatapu Toronto Tortola
	Tripoli Troll Truk Tucuman Tunis Ujung_Pandang Ulaanbaatar Ulan_Bator Ulyanovsk Urumqi Ushuaia Ust-Nera Uzhgorod Vaduz
	Vancouver Vatican Vevay Victoria Vienna Vientiane Vilnius Vincennes Virgin Vladivostok Volgograd Vostok Wake Wallis
	Warsaw West Whitehorse Winamac Windhoek Winnipeg Yakutat Yakutsk Yancowinna Yangon Yap Yekaterinburg Yellowknife
	Yerevan Yukon Zagreb Zaporozhye Zurich`
